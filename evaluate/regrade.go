package evaluate

import (
	"context"
	"errors"
	"fmt"

	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/task"
)

// RegradeOptions configure [Regrade]. The time limit and the limits are always each
// run's own, since one run has one harness, and the sandbox is by default.
type RegradeOptions struct {
	Options
	// Runs are names. None means all.
	Runs []string
}

// ErrNotRegraded is wrapped by the error of a run whose patches cannot be graded here and now.
var ErrNotRegraded = errors.New("cannot be graded anew")

// Regrade grades the stored patches that have no grade by today's tests and rules, and returns
// the new grades. It starts no agent, and needs no model. Where no patch is in need, it writes
// nothing and needs no sandbox. A run that it cannot grade does not keep it from the others.
func Regrade(ctx context.Context, opts RegradeOptions) ([]task.Grade, error) {
	w, err := open(opts.Options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	found, err := runs.Find(opts.Dir, opts.Runs)
	if err != nil {
		return nil, err
	}
	var all []task.Grade
	var failures []error
	for _, run := range found {
		slots, err := w.ungraded(run)
		if err != nil {
			return all, err
		}
		if len(slots) == 0 {
			continue
		}
		grades, err := w.regrade(ctx, run)
		if ctx.Err() != nil {
			return all, ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the run %s %w: %w", run.Name, ErrNotRegraded, err))
			continue
		}
		all = append(all, grades...)
	}
	return all, errors.Join(failures...)
}

// ungraded lists a run's trials of which only the grading is left.
func (w *workshop) ungraded(run runs.Run) (slots []slot, err error) {
	header, err := run.Header()
	if err != nil {
		return nil, err
	}
	for _, t := range w.tasks {
		for number := 1; number <= header.Wanted[t.InstanceID]; number++ {
			s, err := readSlot(run, t, number)
			if err != nil {
				return nil, err
			}
			if s.needsGrade() {
				slots = append(slots, s)
			}
		}
	}
	return slots, nil
}

func (w *workshop) regrade(ctx context.Context, run runs.Run) ([]task.Grade, error) {
	share, isShard, err := store.At(w.Dir).Shard().Load()
	if err != nil {
		return nil, err
	}
	if isShard && share.Done && share.Run == run.Name {
		return nil, errors.New("this folder is a finished shard, which must stay as it is; merge it first")
	}
	held, err := run.Lock()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	slots, err := w.ungraded(run) // Another process may have been at work until now.
	if err != nil {
		return nil, err
	}
	header, err := run.Header()
	if err != nil {
		return nil, err
	}
	if err := w.openLabOf(ctx, header.Harness); err != nil {
		return nil, err
	}
	w.Warn(fmt.Sprintf("grading %s of the run %s anew from what is stored, which starts no agent",
		count(len(slots), "trial"), run.Name))
	grades := make([]task.Grade, len(slots))
	err = w.each(ctx, "grade", len(slots), func(i int) (_, _ string, err error) {
		grades[i], err = w.gradeStored(ctx, slots[i])
		return slots[i].String(), string(grades[i].Status), err
	})
	if err != nil {
		return nil, err
	}
	header.Harness.Grader = grading.Version
	return grades, run.SaveHeader(header)
}

// openLabOf opens a host with a run's own limits. It takes the run's sandbox too, if this machine has it.
func (w *workshop) openLabOf(ctx context.Context, h task.Harness) error {
	given := w.Options
	defer func() { w.Options = given }()
	w.TimeoutSeconds = 0
	w.Limits = task.Limits{}
	if given.Sandbox == "" || given.Sandbox == "auto" {
		w.Sandbox = h.Sandbox
	}
	err := w.openLab(ctx)
	if err != nil && w.Sandbox != given.Sandbox {
		w.Sandbox = given.Sandbox
		err = w.openLab(ctx)
	}
	if err != nil {
		return err
	}
	// Only what differs is set, since it then holds for every repository of the dataset.
	usual := w.host.Settings()
	if h.TimeoutSeconds != usual.TimeoutSeconds {
		w.TimeoutSeconds = h.TimeoutSeconds
	}
	if limits.Complete(h.Limits) != usual.Limits {
		w.Limits = h.Limits
	}
	if w.TimeoutSeconds == 0 && w.Limits == (task.Limits{}) {
		return nil
	}
	return w.openLab(ctx)
}
