package pipeline

import (
	"context"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// Vet is [validate.Vet], and then writes what it has found to the dataset. It needs
// no source repository. A later build keeps the findings.
func Vet(ctx context.Context, opts validate.VetOptions) ([]task.Task, error) {
	held, err := lockDataset(opts.Dir)
	if err != nil {
		return nil, err
	}
	defer held.Close()
	tasks, err := validate.Vet(ctx, opts)
	if err != nil {
		return nil, err
	}
	data, err := dataset.Open(opts.Dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	return tasks, export.Write(ctx, export.Options{Dir: opts.Dir, Settings: data.Manifest.Settings, Tasks: tasks, Dropped: data.Manifest.Dropped})
}
