package miner

import (
	"fmt"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/task"
)

// judge returns the first reason to drop c, or none for a candidate.
func (r rules) judge(c *change, kind string) (reason task.Reason, detail string) {
	switch {
	case len(c.diff.Files) == 0:
		return task.NoTests, "changes no file"
	case !c.has(layout.Test, nil):
		return task.NoTests, "changes only " + c.sample(layout.Source, layout.Other)
	case !c.hasTests():
		return task.NoTests, "only deletes tests: " + c.sample(layout.Test)
	case !c.hasSource() && c.has(layout.Other, nil):
		return task.NoSource, "beside tests, changes only " + c.sample(layout.Other)
	case !c.hasSource():
		return task.NoSource, "changes only tests: " + c.sample(layout.Test)
	case c.Base == nil:
		return task.NoSource, "the first commit of a history has no earlier source to fix"
	case !r.AllowEarly && c.began().Before(r.since):
		return task.PredatesCutoff, fmt.Sprintf("work began at %s, before the window; --allow-early keeps it", c.began().Format(time.RFC3339))
	case c.original != nil:
		return task.Duplicate, fmt.Sprintf("a copy of %s (commit %.12s), which landed at %s",
			c.original.id(r.Repo), c.original.Fix.ID, c.original.Landed().Format(time.RFC3339))
	case c.diff.Excess != "":
		return task.TooLarge, c.diff.Excess
	case !c.has(layout.Test, r.Recipe.Paths) || !c.has(layout.Source, r.Recipe.Paths):
		return task.Filtered, "it does not change both tests and source in " + strings.Join(r.Recipe.Paths, ", ")
	case r.Kind != "" && kind != r.Kind:
		return task.Filtered, fmt.Sprintf("its kind is %s, and --kind is %s", kind, r.Kind)
	}
	return "", ""
}

// sample names the first few files with those roles.
func (c *change) sample(roles ...layout.Role) string {
	const shown = 3
	paths, _ := c.patch(roles...)
	if len(paths) <= shown {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
}
