package pipeline

import (
	"context"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// Vet is [validate.Vet] for all tasks or one shard's, and then writes what it has found to
// the dataset. It needs no source repository. A later build keeps the findings.
func Vet(ctx context.Context, opts validate.VetOptions, shard Shard) (vetted []validate.Vetted, err error) {
	_, err = run(ctx, Options{Dir: opts.Dir, Shard: shard, Warn: opts.Warn}, (*job).seed, func(j *job, ctx context.Context) (err error) {
		if err := j.shareTasks(store.Share{Stage: store.StageVet}, opts.Filter); err != nil {
			return err
		} else if opts.Dir = j.Dir; j.share != nil {
			if opts.Filter = (task.Filter{IDs: j.share.IDs, Retired: true}); len(opts.IDs) == 0 {
				return nil
			}
		}
		vetted, err = validate.Vet(ctx, opts)
		return err
	}, (*job).applyVetting, (*job).endShare)
	return vetted, err
}

func (j *job) applyVetting(ctx context.Context) error {
	return rewrite(ctx, j.Dir, j.Warn, func(_ *dataset.Dataset, t task.Task) (task.Task, error) {
		return edits{state: j.store()}.withVetting(t)
	})
}
