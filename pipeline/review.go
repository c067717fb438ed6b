package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/internal/review"
	"github.com/fixmine/fixmine/internal/review/page"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// ReviewOptions configure [Review].
type ReviewOptions struct {
	// Dir is the dataset's folder. Its source repository is not needed.
	Dir string
	// Reviewer names the person.
	Reviewer string
	// Port is on the loopback. The default is any.
	Port int
	// Ready is told the page's address, which holds a secret.
	Ready func(address string)
}

// Review serves the review page until ctx ends. Each decision goes to the folder's
// text files and to the dataset at once. Decisions that came from others are applied first.
func Review(ctx context.Context, opts ReviewOptions) error {
	if strings.TrimSpace(opts.Reviewer) == "" {
		return usage.Errorf("a review has a reviewer; give --reviewer your name")
	}
	held, err := lockDataset(opts.Dir)
	if err != nil {
		return err
	}
	defer held.Close()
	d := &desk{ReviewOptions: opts, tasks: map[string]task.Task{}}
	if d.data, err = dataset.Open(opts.Dir); err != nil {
		return err
	}
	defer func() { d.data.Close() }()
	if err := d.load(ctx); err != nil {
		return err
	}
	return page.Serve(ctx, d, opts.Port, opts.Ready)
}

// desk implements [page.Desk].
type desk struct {
	ReviewOptions
	data  *dataset.Dataset
	ids   []string
	tasks map[string]task.Task
	edits
}

func (d *desk) load(ctx context.Context) (err error) {
	for t, err := range d.data.Tasks() {
		if err != nil {
			return err
		}
		d.ids, d.tasks[t.InstanceID] = append(d.ids, t.InstanceID), t
	}
	if len(d.ids) == 0 {
		return fmt.Errorf("%s has no task to review", d.Dir)
	}
	if err := d.pull(ctx); err != nil {
		return err
	}
	slices.SortStableFunc(d.ids, func(a, b string) int { return fairness.Fitness(d.tasks[b]) - fairness.Fitness(d.tasks[a]) })
	return d.write(ctx)
}

// pull applies what the folder's text files have, and the tasks lack.
func (d *desk) pull(ctx context.Context) (err error) {
	d.edits, err = readEdits(d.Dir, func(id string) bool { _, has := d.tasks[id]; return has }, func(string, ...any) {})
	for i := 0; i < len(d.ids) && err == nil; i++ {
		var t task.Task
		if t, err = d.revise(ctx, d.data, d.tasks[d.ids[i]]); err == nil {
			d.tasks[d.ids[i]] = t
		}
	}
	return err
}

func (d *desk) IDs() []string                     { return d.ids }
func (d *desk) Image(name string) ([]byte, error) { return d.data.ReadFile(name) }

func (d *desk) Open(id string) page.Sheet {
	sheet := page.Sheet{Task: d.tasks[id], Tests: d.tasks[id].AllFailToPass(), Own: review.Decision{Reviewer: d.Reviewer}}
	for _, decision := range d.decisions.On(id) {
		if decision.Reviewer != d.Reviewer {
			sheet.Others = append(sheet.Others, decision)
		} else if sheet.Own = decision; decision.Seen != "" && decision.Seen != review.Seen(sheet.Task) {
			sheet.Own.Statement = nil // It was of another text, as an acceptance was.
			if decision.Verdict == review.Accept {
				sheet.Own.Verdict = ""
			}
		}
	}
	if _, rest, found := strings.Cut(store.At(d.Dir).Log(sheet.FixCommit), "==> before the fix: "); found {
		sheet.Output, _, _ = strings.Cut(rest, "\n==> after the fix: ")
	}
	return sheet
}

func (d *desk) Preview(ctx context.Context, id, statement string) (task.Task, error) {
	return d.restate(ctx, d.data, d.tasks[id], statement)
}

// Save reads the decisions and statements again first, since git may have brought others.
func (d *desk) Save(ctx context.Context, decision review.Decision, statement string) (err error) {
	id := decision.InstanceID
	shown := d.tasks[id].ProblemStatement
	if err := d.pull(ctx); err != nil {
		return err
	} else if d.tasks[id].ProblemStatement != shown {
		return cmp.Or(d.write(ctx), errors.New("the statement's file has changed; reload the page"))
	}
	t := reworded(d.tasks[id], statement)
	decision.Reviewer, decision.Time, decision.Seen = d.Reviewer, time.Now().UTC().Format(time.RFC3339), review.Seen(t)
	isNew := t.ProblemStatement != d.tasks[id].ProblemStatement
	switch {
	case isNew && (t.ProblemStatement == "" || len(statement) > maxStatement || strings.ContainsRune(statement, 0)):
		return errors.New("a statement is text of at most 1 MiB, and is not empty")
	case isNew && filepath.Base(id) != id:
		return fmt.Errorf("%q is no name for a statement's file", id)
	case !slices.ContainsFunc(t.FailToPass, func(test string) bool { return !slices.Contains(decision.Dropped, test) }):
		return errors.New("a task needs a fail-to-pass test; keep one, or reject the task")
	}
	if err = decision.Check(); err == nil && isNew {
		err = atomicfile.WriteBytes(filepath.Join(d.Dir, dataset.StatementDir, id+".md"), []byte(t.ProblemStatement+"\n"))
	}
	if err == nil {
		d.decisions = d.decisions.With(decision)
		err = d.decisions.Write(d.Dir)
	}
	if err == nil {
		t, err = d.Preview(ctx, id, statement)
	}
	if err != nil {
		return err
	}
	d.tasks[id] = t
	return d.write(ctx)
}

func (d *desk) write(ctx context.Context) error {
	if err := rewrite(ctx, d.Dir, nil, func(_ *dataset.Dataset, t task.Task) (task.Task, error) { return d.tasks[t.InstanceID], nil }); err != nil {
		return err
	}
	fresh, err := dataset.Open(d.Dir)
	if err == nil {
		d.data.Close()
		d.data = fresh
	}
	return err
}
