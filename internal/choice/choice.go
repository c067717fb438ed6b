// Package choice picks the tasks of a dataset that a command is to work on.
package choice

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/review"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Choice is a [task.Filter] on one dataset.
type Choice struct {
	dir, subset string
	after       time.Time
	decisions   review.Decisions
}

// New checks the filter.
func New(dir string, f task.Filter) (c Choice, err error) {
	c = Choice{dir: dir, subset: f.Subset}
	if f.Subset != "" && !slices.Contains(task.Subsets(), f.Subset) {
		return c, usage.Errorf("there is no subset %q; the subsets are %s", f.Subset, strings.Join(task.Subsets(), ", "))
	}
	if f.After != "" {
		if _, c.after, err = config.ParseDate(f.After, time.Now()); err != nil {
			return c, fmt.Errorf("--after: %w", err)
		}
	}
	if f.Subset == task.SubsetFair || f.Subset == task.SubsetVerified {
		c.decisions, err = review.Read(dir)
	}
	return c, err
}

// Has fails on a task whose subsets lag behind its reviews, as after a `git pull`.
func (c Choice) Has(t task.Task) (bool, error) {
	if len(c.decisions.On(t.InstanceID)) > 0 && !c.decisions.Applied(t) {
		return false, fmt.Errorf("%s has decisions on %s that the dataset lacks; `fixmine export %s` applies them", dataset.ReviewFile, t.InstanceID, c.dir)
	}
	created, _ := time.Parse(time.RFC3339, t.CreatedAt) // An unknown time is after no cutoff.
	return t.In(c.subset) && (c.after.IsZero() || created.After(c.after)), nil
}

// Of streams the chosen ones of tasks. An error ends the sequence.
func (c Choice) Of(tasks iter.Seq2[task.Task, error]) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		for t, err := range tasks {
			has := false
			if err == nil {
				has, err = c.Has(t)
			}
			if (has || err != nil) && !yield(t, err) || err != nil {
				return
			}
		}
	}
}
