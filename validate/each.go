package validate

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/fixmine/fixmine/internal/pool"
	"github.com/fixmine/fixmine/task"
)

// eachTask calls do for several tasks at once, and keeps only their results in memory, in the
// tasks' order. do also returns the outcome to show for its task. Its first error ends the work.
func eachTask[R any](
	ctx context.Context, opts VerifyOptions, stage string,
	tasks iter.Seq2[task.Task, error], do func(task.Task) (R, string, error),
) ([]R, error) {
	progress := task.Progress{Stage: stage}
	for _, err := range tasks {
		if err != nil {
			return nil, err
		}
		progress.Total++
	}
	progress.Send(opts.Progress)
	results := make([]R, progress.Total)
	type item struct {
		task  task.Task
		err   error
		index int
	}
	items := func(yield func(item) bool) {
		index := 0
		for t, err := range tasks {
			if index == len(results) || !yield(item{t, err, index}) {
				return
			}
			index++
		}
	}
	var mu sync.Mutex
	err := pool.Each(ctx, opts.Jobs, items, func(ctx context.Context, it item) error {
		if it.err != nil {
			return it.err
		}
		result, outcome, err := do(it.task)
		results[it.index] = result
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		progress.Step(it.task.InstanceID, outcome).Send(opts.Progress)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}
