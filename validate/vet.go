package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// VetOptions configure [Vet].
type VetOptions struct {
	VerifyOptions
	// MaxHunks bounds the hunks that are tried of one fix, by default at 20.
	MaxHunks int
}

// Vet undoes each code hunk of each fix in turn, and sees whether a listed test
// notices. It stores each result as it is reached, and returns the dataset's tasks with
// them. A task that cannot be vetted is warned of, and is returned as it was.
func Vet(ctx context.Context, opts VetOptions) ([]task.Task, error) {
	data, err := dataset.Open(opts.Dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	var tasks []task.Task
	for t, err := range data.Tasks() {
		if tasks = append(tasks, t); err != nil {
			return nil, err
		}
	}
	lab, err := opts.openLab(ctx, data)
	if err != nil {
		return nil, err
	}
	defer lab.Close()
	var mu sync.Mutex
	progress := task.Progress{Stage: "vet", Total: len(tasks)}
	progress.Send(opts.Progress)
	var group errgroup.Group
	group.SetLimit(cmp.Or(max(opts.Jobs, 0), runtime.GOMAXPROCS(0)))
	for i, t := range tasks {
		group.Go(func() error {
			hunks, err := vetTask(ctx, lab, data, t, cmp.Or(max(opts.MaxHunks, 0), 20))
			if stop := cmp.Or(ctx.Err(), lab.DiskFull(err)); stop != nil {
				return stop
			}
			mu.Lock()
			defer mu.Unlock()
			outcome := "FAILED"
			if err == nil {
				tasks[i] = fairness.WithHunks(t, hunks)
				outcome = tasks[i].TestedHunks + " hunks tested"
			} else if opts.Warn != nil {
				opts.Warn(fmt.Sprintf("%s is not vetted: %v", t.InstanceID, err))
			}
			progress.Step(t.InstanceID, outcome).Send(opts.Progress)
			return nil
		})
	}
	return tasks, group.Wait()
}

func vetTask(ctx context.Context, lab *testbed.Lab, data *dataset.Dataset, t task.Task, most int) ([]fairness.Hunk, error) {
	subject, err := testbed.Stored(ctx, data, t)
	if err != nil {
		return nil, err
	}
	state := store.At(data.Dir)
	hunks, known := fairness.Hunks(t.Patch, most), state.Vetting(t).Hunks
	// The real fix must pass here, or each hunk would seem tested.
	control := sync.OnceValue(func() error {
		passes, err := passesWith(ctx, lab, subject, t.Patch)
		if err == nil && !passes {
			return errors.New("its listed tests do not pass with the whole fix on this machine; `fixmine verify` says which")
		}
		return err
	})
	for i := range hunks {
		h := &hunks[i]
		if find(known, *h) >= 0 {
			continue
		} else if h.Without == "" { // That is the tree before the fix.
			h.Tested = true
		} else if err := control(); err != nil {
			return nil, err
		} else if passes, err := passesWith(ctx, lab, subject, h.Without); err != nil && testbed.ReasonOf(err) == task.InfraError {
			return nil, err
		} else {
			h.Tested = !passes
		}
		known = append(known, *h)
		if err := state.SaveVetting(t, store.Vetting{Hunks: known}); err != nil {
			return nil, err
		}
	}
	// What an earlier call with a higher bound has found stays.
	hunks = slices.DeleteFunc(fairness.Hunks(t.Patch, math.MaxInt), func(h fairness.Hunk) bool { return find(known, h) < 0 })
	for i, h := range hunks {
		hunks[i].Tested = known[find(known, h)].Tested
	}
	return hunks, state.SaveVetting(t, store.Vetting{Hunks: hunks, Done: true})
}

func find(hunks []fairness.Hunk, h fairness.Hunk) int {
	return slices.IndexFunc(hunks, func(other fairness.Hunk) bool { return other.File == h.File && other.Line == h.Line })
}

// passesWith runs the whole suite only if the fail-to-pass tests pass, and once more what fails there.
func passesWith(ctx context.Context, lab *testbed.Lab, subject testbed.Subject, patch string) (bool, error) {
	t := subject.Task
	bed, err := lab.Prepare(ctx, subject)
	if err != nil {
		return false, err
	}
	defer bed.Close()
	bed.Vary(patch)
	report, err := bed.Test(ctx, testbed.Varied, toolchain.Selection{Tests: t.FailToPass}, nil)
	if err != nil || len(notPassing(report, t.FailToPass)) > 0 {
		return false, err
	}
	missed, selection := t.PassToPass, toolchain.Selection{}
	for run := 0; run < 2 && len(missed) > 0; run++ {
		if report, err = bed.Test(ctx, testbed.Varied, selection, missed); err != nil {
			return false, err
		}
		missed = notPassing(report, missed)
		selection.Tests = missed
	}
	return len(missed) == 0, nil
}
