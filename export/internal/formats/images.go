package formats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// imageFormat is a directory with a container build context for each task.
type imageFormat struct {
	newLayout func(*directory, ImageOptions) layout
	// usesCompose says that the framework runs its tasks with Docker Compose.
	usesCompose bool
}

// layout writes the files that one framework expects. It reports errors through its [directory].
type layout interface {
	// contextDir is the directory that a task's image is built from.
	contextDir(id string) string
	add(item)
	// finish writes the files that describe the export as a whole.
	finish()
}

// item is a task, with all that a layout needs to write it.
type item struct {
	task.Task
	bundle image.Bundle
	// prompt is what fixmine would tell an agent.
	prompt string
	image  taskImage
}

// taskImage is an image to build.
type taskImage struct {
	id, name, contextDir string
	base                 sandbox.Image
}

var (
	validID     = regexp.MustCompile(`^\w[\w.+-]{0,199}$`)
	validPrefix = regexp.MustCompile(`^([A-Za-z0-9.-]+(:\d+)?)(/[a-z0-9]+([._-][a-z0-9]+)*)*/?$`)
	// An image's name may have only some runs of punctuation between its letters and digits.
	punctuation      = regexp.MustCompile(`[^a-z0-9]+`)
	validPunctuation = regexp.MustCompile(`^(\.|__?|-+)$`)
)

func (f imageFormat) Write(ctx context.Context, d *dataset.Dataset, tasks taskSeq, opts Options) (int, error) {
	if err := d.CheckAnswers(); err != nil {
		return 0, err
	}
	if prefix := opts.Images.Prefix; prefix != "" && !validPrefix.MatchString(prefix) {
		return 0, usage.Errorf("--image-prefix %q cannot start an image's name; give one like registry.example/team", prefix)
	}
	if _, _, err := (sandbox.Image{Name: opts.Images.Base}).Resolve(); opts.Images.Base != "" && err != nil {
		return 0, usage.Errorf("--base-image: %w", err)
	}
	program, err := readProgram(opts.Images.Program, opts.Warn)
	if err != nil {
		return 0, err
	}
	images, err := f.writeFiles(ctx, d, tasks, program, opts)
	if err == nil && opts.Images.Build {
		err = buildAll(ctx, images, opts)
	}
	return len(images), err
}

// writeFiles writes the export, and returns the images that can be built from it.
func (f imageFormat) writeFiles(
	ctx context.Context, d *dataset.Dataset, tasks taskSeq, program []byte, opts Options,
) ([]taskImage, error) {
	hasCredentials := sync.OnceValue(func() bool { return opts.Images.Build && image.HasCredentials(ctx) })
	var images []taskImage
	err := replaceDirectory(opts.To, opts.Format, func(out *directory) error {
		layout := f.newLayout(out, opts.Images)
		contexts := contexts{out: out, program: string(program), firstCopies: map[string]string{}}
		for t, err := range tasks {
			if err != nil {
				return err
			}
			it, err := prepare(ctx, d, t, opts.Images, hasCredentials)
			if err != nil {
				return fmt.Errorf("exporting %s: %w", t.InstanceID, err)
			}
			it.image.contextDir = layout.contextDir(t.InstanceID)
			contexts.add(it)
			layout.add(it)
			if out.err != nil {
				return fmt.Errorf("exporting %s: %w", t.InstanceID, out.err)
			}
			images = append(images, it.image)
		}
		if len(images) == 0 {
			return fmt.Errorf("there is no task to export; `fixmine list %s` gives the tasks, with their flags and dates", d.Dir)
		}
		layout.finish()
		return out.err
	})
	return images, err
}

// prepare checks that a task may be exported and built, and gathers its files.
func prepare(ctx context.Context, d *dataset.Dataset, t task.Task, opts ImageOptions, hasCredentials func() bool) (item, error) {
	if err := mayShareCredentials(t, hasCredentials); err != nil {
		return item{}, err
	}
	if !validID.MatchString(t.InstanceID) {
		return item{}, errors.New("its id cannot name a directory; build the dataset with a plainer --name")
	}
	var env task.Environment
	if err := json.Unmarshal([]byte(t.Environment), &env); err != nil {
		return item{}, fmt.Errorf("reading its environment: %w", err)
	}
	im := taskImage{id: t.InstanceID, name: imageName(opts.Prefix, t.InstanceID), base: baseOf(env, opts.Base)}
	if err := mayBuild(env, im.base, opts); err != nil {
		return item{}, err
	}
	snapshot, err := d.Snapshot(ctx, t)
	if err != nil {
		return item{}, err
	}
	bundle, err := image.NewBundle(ctx, t, d.Manifest.Settings.For(t.Repo), snapshot)
	if err != nil {
		return item{}, err
	}
	files, err := statement.PromptFiles(d, t)
	bundle.Images = map[string][]byte{}
	for name, data := range files {
		if name != statement.PromptName {
			bundle.Images[name] = []byte(data)
		}
	}
	return item{Task: t, bundle: bundle, prompt: files[statement.PromptName], image: im}, err
}

// imageName is the name that SWE-bench derives from an id, changed only where an engine would refuse it.
func imageName(prefix, id string) string {
	name := strings.ReplaceAll(strings.ToLower("sweb.eval.x86_64."+id), "__", "_1776_")
	name = punctuation.ReplaceAllStringFunc(name, func(run string) string {
		if validPunctuation.MatchString(run) {
			return run
		}
		return "_"
	})
	return strings.TrimSuffix(cmp.Or(prefix, "swebench"), "/") + "/" + name + ":latest"
}
