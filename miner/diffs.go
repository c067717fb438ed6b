package miner

import (
	"context"
	"io"
	"time"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/diff"
)

// nearby is how far apart two changes are compared by content when no message
// links them. It keeps the cost in step with the window, not with the history.
const nearby = 90 * 24 * time.Hour

// readDiffs lists the files of the changes in and around the window, and reads
// the patches of those that could be tasks or the originals of tasks.
func (p *past) readDiffs(ctx context.Context, repo *git.Repo, objects *git.Objects, rules rules, window []*change, progress func(done, total int)) error {
	progress(0, len(window))
	first := window[0].Landed()
	last := window[len(window)-1].Landed()
	around := filter(p.changes, func(c *change) bool {
		return !c.Landed().Before(first.Add(-nearby)) && !c.Landed().After(last.Add(nearby))
	})
	if err := listFiles(ctx, repo, objects, rules, around); err != nil {
		return err
	}
	testable := filter(window, (*change).testable)
	if err := listFiles(ctx, repo, objects, rules, p.index.related(testable)); err != nil {
		return err
	}

	wanted := map[digest]bool{}
	for _, c := range testable {
		wanted[c.paths()] = true
	}
	var diffs []*diff.Diff
	owners := map[*diff.Diff]*change{}
	for _, c := range p.changes {
		if !c.Landed().After(last) && c.testable() && wanted[c.paths()] {
			diffs = append(diffs, c.diff)
			owners[c.diff] = c
		}
	}
	done := len(window) - len(testable)
	progress(done, len(window))
	return diff.Patches(ctx, repo, objects, diffs, rules.Limits, func(d *diff.Diff) {
		c := owners[d]
		if d.Excess == "" {
			c.content = c.digest(writeEdits, layout.Source, layout.Test)
		}
		if !rules.inWindow(c.Landed()) {
			d.Forget()
			return
		}
		done++
		progress(done, len(window))
	})
}

// listFiles gives a diff and roles to those of changes that have none.
func listFiles(ctx context.Context, repo *git.Repo, objects *git.Objects, rules rules, changes []*change) error {
	var fresh []*change
	var diffs []*diff.Diff
	for _, c := range changes {
		if c.diff != nil {
			continue
		}
		c.diff = &diff.Diff{Fix: c.Fix.ID}
		if c.Base != nil {
			c.diff.Base = c.Base.ID
		}
		fresh = append(fresh, c)
		diffs = append(diffs, c.diff)
	}
	if err := diff.List(ctx, repo, diffs); err != nil {
		return err
	}
	for _, c := range fresh {
		c.roles = split(rules.layout, c.diff.Files)
		if err := c.splitInline(objects, rules); err != nil {
			return orInterrupted(ctx, err)
		}
	}
	return nil
}

// paths is the same for changes whose content could be.
func (c *change) paths() digest {
	return c.digest(func(io.Writer, diff.File) {}, layout.Source, layout.Test)
}

// writeEdits leaves out line numbers and context, which differ between branches.
func writeEdits(w io.Writer, f diff.File) {
	edited := false
	for line := range f.Edits() {
		edited = true
		_, _ = io.WriteString(w, line) // A hash takes all.
	}
	if !edited {
		_, _ = io.WriteString(w, f.New.Mode+f.New.ID)
	}
}
