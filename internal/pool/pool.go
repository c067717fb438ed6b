// Package pool runs the same work on many items, a limited number at a time.
package pool

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls work for every item, on up to jobs goroutines, or on one for each CPU if jobs is not positive.
// The first error cancels the calls that are running, and no further call starts.
func Each[T any](ctx context.Context, jobs int, items iter.Seq[T], work func(context.Context, T) error) error {
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for item := range items {
		if working.Err() != nil {
			break
		}
		group.Go(func() error {
			// The wait for a free goroutine may have ended because another call failed.
			if err := working.Err(); err != nil {
				return err
			}
			return work(working, item)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
