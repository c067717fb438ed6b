package export

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/export/internal/formats"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/selection"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// ConvertOptions says what [Convert] writes, and where.
type ConvertOptions struct {
	// Dir is the dataset's directory.
	Dir string
	// Format is "parquet" or "jsonl", for a file, or "swebench" or "harbor", for a directory.
	Format string
	// To is the path to write.
	To string
	task.Filter
	Images ImageOptions
	// Progress and Warn may be nil.
	Progress func(task.Progress)
	Warn     func(string)
}

// format is a form that a dataset can be converted to.
type format interface {
	// write makes or replaces opts.To as one step, and returns the number of tasks.
	write(ctx context.Context, d *dataset.Dataset, tasks iter.Seq2[task.Task, error], opts ConvertOptions) (int, error)
	// wrote reports whether what is at path came from write.
	wrote(path string) bool
}

var formatNames = map[string]format{
	"jsonl":   singleFile{encode: encodeJSONL, recognise: isJSONL},
	"parquet": singleFile{encode: encodeParquet, recognise: isParquet},

	formats.SWEBench: forHarness(formats.SWEBench),
	formats.Harbor:   forHarness(formats.Harbor),
}

// Convert writes the tasks of a dataset in another format, and returns their
// number. It replaces an earlier export in that format, and nothing else.
func Convert(ctx context.Context, opts ConvertOptions) (tasks int, err error) {
	f, known := formatNames[opts.Format]
	if !known {
		return 0, usage.Errorf("there is no format %q; choose one of %s", opts.Format, strings.Join(slices.Sorted(maps.Keys(formatNames)), ", "))
	}
	if _, hasImages := f.(forHarness); !hasImages && opts.Images != (ImageOptions{}) {
		return 0, usage.Errorf("the format %s has no images; leave their flags out, or choose swebench or harbor", opts.Format)
	} else if opts.Images.ComposeOffline && opts.Format != formats.Harbor {
		return 0, usage.Errorf("--compose-offline is for the format harbor; leave it out")
	}
	chosen, err := selection.New(opts.Dir, opts.Filter)
	if err != nil {
		return 0, err
	}
	chosen.Warn = opts.Warn
	if opts.To == "" {
		return 0, usage.Errorf("no path is given to export to; name one with --to")
	}
	d, err := dataset.Open(opts.Dir)
	if err != nil {
		return 0, err
	}
	defer d.Close()
	if err := dataset.CheckOutput(opts.To); err != nil {
		return 0, err
	}
	to := dataset.Resolve(opts.To)
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) && !f.wrote(to) {
		return 0, usage.Errorf("cannot export to %s: something is there that is no earlier %s export, "+
			"or one that has been changed; give a new path, or remove it", opts.To, opts.Format)
	}
	opts.To = to
	return f.write(ctx, d, chosen.Of(d.Tasks()), opts)
}
