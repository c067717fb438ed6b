package validate

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/task"
)

// eachTask calls do for some tasks at once, and keeps only their results in memory, in the
// tasks' order. do also returns what to show of its task. Its first error ends the work.
func eachTask[R any](ctx context.Context, opts VerifyOptions, stage string, tasks iter.Seq2[task.Task, error], do func(task.Task) (R, string, error)) ([]R, error) {
	progress := task.Progress{Stage: stage}
	for _, err := range tasks {
		if progress.Total++; err != nil {
			return nil, err
		}
	}
	progress.Send(opts.Progress)
	var mu sync.Mutex
	results := make([]R, progress.Total)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(max(opts.Jobs, 0), runtime.GOMAXPROCS(0)))
	next := 0
	for t, err := range tasks {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil || next == len(results) {
			if failed := group.Wait(); failed != nil {
				return nil, failed
			}
			return nil, err
		}
		into := &results[next]
		next++
		group.Go(func() error {
			result, outcome, err := do(t)
			mu.Lock()
			defer mu.Unlock()
			*into = result
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				progress.Step(t.InstanceID, outcome).Send(opts.Progress)
			}
			return err
		})
	}
	return results, group.Wait()
}
