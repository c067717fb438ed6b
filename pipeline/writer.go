package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/fixmine/fixmine/internal/pool"
	"github.com/fixmine/fixmine/task"
)

// recordWriter stores the name of a writer that the caller has given or unset.
func recordWriter(l *ledger, opts Options) error {
	before := l.mined.Settings.Writer
	if slices.Contains(opts.Unset, "writer") {
		l.mined.Settings.Writer = ""
	}
	if opts.writer() != nil {
		l.mined.Settings.Writer = opts.writer().Name()
	}
	if l.mined.Settings.Writer == before || !l.mined.IsStored() {
		return nil
	}
	return l.dir.saveMined(l.mined.State, l.mined.Changes())
}

// unwritten is a task that should have a statement from the writer, and lacks it.
type unwritten struct {
	*entry
	// verdict has what the writer is told about the tests of an exported task.
	verdict task.Verdict
	done    bool
}

// writeStatements has the dataset's writer, if it has one, write the statements that are missing. A new task is
// held back if this call was not given the writer, and in a refreshed dataset also if the writer fails on it.
func writeStatements(ctx context.Context, r *restater, result *Result, opts Options) error {
	l := r.ledger
	if l.mined.Settings.Writer == "" {
		return nil
	}
	open, err := findUnwritten(r, result.rows)
	if err != nil || len(open) == 0 {
		return err
	}
	if opts.writer() == nil {
		warnf(opts.Warn, "%d tasks have no statement from the writer yet; pass --writer again", len(open))
	} else if err := runWriter(ctx, l, open, opts); err != nil || !l.mined.Live {
		return err
	}
	for _, u := range open {
		if !u.done && l.past.byKey[u.key()] == nil {
			u.drop(task.NotTried, heldForText)
			result.Dropped = append(result.Dropped, u.Dropped)
		}
	}
	result.rows = slices.DeleteFunc(result.rows, func(e *entry) bool { return e.Reason != "" })
	result.summarize(l.past)
	return nil
}

func findUnwritten(r *restater, tasks []*entry) ([]*unwritten, error) {
	l := r.ledger
	isSameWriter := l.mined.Settings.Writer == l.past.settings.Writer
	rows := rowReader{}
	defer rows.close()
	var open []*unwritten
	for _, e := range tasks {
		_, hasFile := r.edits.statements[e.InstanceID]
		isExported := e.data != nil
		isWritten := e.statementSource == task.SourceWriter && isSameWriter && !r.force
		if hasFile || isExported && (isWritten || !r.mayRestate(e)) {
			continue
		}
		change, err := l.change(cmp.Or(e.twin, e))
		if err != nil {
			return nil, err
		}
		_, found, err := l.written(change.Task)
		if err != nil {
			return nil, err
		}
		if found || isExported && r.spare(e) {
			continue
		}
		u := &unwritten{entry: e}
		if isExported {
			t, err := rows.read(e)
			if err != nil {
				return nil, err
			}
			u.verdict = task.Verdict{FailToPass: t.AllFailToPass(), Environment: task.Environment{Language: t.Language}}
		}
		open = append(open, u)
	}
	return open, nil
}

// input is the task with its mined statement.
func (u *unwritten) input(l *ledger) (task.Task, error) {
	if u.data == nil {
		return l.task(u.entry)
	}
	change, err := l.change(u.twin)
	return u.verdict.Complete(change.Task), err
}

// runWriter stores each statement as it is written. The writer's failure on a task is only a warning.
func runWriter(ctx context.Context, l *ledger, open []*unwritten, opts Options) error {
	progress := task.Progress{Stage: "write", Total: len(open)}
	progress.Send(opts.Progress)
	var mu sync.Mutex
	var failures []error
	err := pool.Each(ctx, opts.Jobs, slices.Values(open), func(ctx context.Context, u *unwritten) error {
		t, err := u.input(l)
		if err != nil {
			return err
		}
		text, err := opts.writer().Write(ctx, t)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", t.InstanceID, err))
			progress.Step(t.InstanceID, "failed").Send(opts.Progress)
			return nil
		}
		u.done = true
		progress.Step(t.InstanceID, "written").Send(opts.Progress)
		return l.dir.store().Statements().SaveWritten(l.mined.Settings.Writer, t, text)
	})
	if err == nil && len(failures) > 0 {
		warnf(opts.Warn, "the writer failed on %d tasks, which a later run tries again; on %v", len(failures), failures[0])
	}
	return err
}
