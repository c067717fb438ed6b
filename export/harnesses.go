package export

import (
	"context"
	"iter"

	"github.com/fixmine/fixmine/export/internal/formats"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// ImageOptions are for the formats whose tasks run in container images.
type ImageOptions struct {
	// Build builds the images with Docker or Podman, once the files are written.
	Build bool
	// Base is the image that they start from. The default depends on the task.
	Base string
	// Prefix is the registry and path that their names start with.
	Prefix string
	// Program is the path of a fixmine for Linux, of this release, which sets the images up
	// and grades in them. The default is the running program, if that is one.
	Program string
	// ComposeOffline has Docker Compose cut the network of Harbor's tasks, in place of Harbor's own policy.
	ComposeOffline bool
}

// forHarness is a format, by its name, that another harness runs.
type forHarness string

func (f forHarness) write(ctx context.Context, d *dataset.Dataset, tasks iter.Seq2[task.Task, error], opts ConvertOptions) (int, error) {
	if err := d.CheckAnswers(); err != nil {
		return 0, err
	} else if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	im := opts.Images
	return formats.Write(ctx, d, until(ctx, tasks), formats.Options{
		Format: string(f), To: opts.To, BaseImage: im.Base, ImagePrefix: im.Prefix, Program: im.Program,
		BuildImages: im.Build, ComposeOffline: im.ComposeOffline, Progress: opts.Progress, Warn: opts.Warn,
	})
}

func (f forHarness) wrote(path string) bool { return formats.Wrote(string(f), path) }
