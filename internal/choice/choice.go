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
	task.Filter
	dir       string
	after     time.Time
	decisions review.Decisions
}

// New checks the filter.
func New(dir string, f task.Filter) (c Choice, err error) {
	c = Choice{Filter: f, dir: dir}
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

// has fails on a task whose subsets lag behind its reviews, as after a `git pull`.
func (c Choice) has(t task.Task) (bool, error) {
	if len(c.decisions.On(t.InstanceID)) > 0 && !c.decisions.Applied(t) {
		return false, fmt.Errorf("%s has decisions on %s that the dataset lacks; `fixmine export %s` applies them", dataset.ReviewFile, t.InstanceID, c.dir)
	}
	created, _ := time.Parse(time.RFC3339, t.CreatedAt) // An unknown time is after no cutoff.
	return t.In(c.Subset) && (c.after.IsZero() || created.After(c.after)) && (c.Retired || !t.Has(task.FlagRetired)), nil
}

// Of streams the chosen ones of tasks. An error ends the sequence. That of an id
// which does not name one task comes last.
func (c Choice) Of(tasks iter.Seq2[task.Task, error]) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		matches := map[string]int{}
		for _, id := range c.IDs {
			matches[id] = 0
		}
		for t, err := range tasks {
			has := false
			if err == nil {
				has, err = c.has(t)
			}
			if has = (len(c.IDs) == 0 || count(matches, t)) && has; (has || err != nil) && !yield(t, err) || err != nil {
				return
			}
		}
		if i := slices.IndexFunc(c.IDs, func(id string) bool { return matches[id] != 1 }); i >= 0 {
			yield(task.Task{}, usage.Errorf("%q names %d tasks in %s; `fixmine list %[3]s` gives the ids", c.IDs[i], matches[c.IDs[i]], c.dir))
		}
	}
}

// count reports whether any of the typed ids names the task, and counts that for each.
func count(matches map[string]int, t task.Task) (named bool) {
	for _, name := range dataset.NamesOf(t.InstanceID, t.FixCommit) {
		if _, typed := matches[name]; typed {
			matches[name], named = matches[name]+1, true
		}
	}
	return named
}
