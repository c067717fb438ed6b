package history

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/diff"
)

// findReverts sets revertedBy: from messages anywhere in the history, and from
// nearby changes that put the source files back exactly as they were.
func (t *timeline) findReverts() {
	forward := func(w io.Writer, f diff.File) { fmt.Fprint(w, f.Old, f.New) }
	backward := func(w io.Writer, f diff.File) { fmt.Fprint(w, f.New, f.Old) }
	latest := map[digest]*change{}
	for _, c := range t.changes {
		undone := t.saysReverted(c)
		if c.diff != nil && c.hasSource() {
			earlier := latest[c.digest(backward, layout.Source)]
			if earlier != nil && c.Landed().Sub(earlier.Landed()) <= nearby {
				undone = append(undone, earlier)
			}
			latest[c.digest(forward, layout.Source)] = c
		}
		for _, earlier := range undone {
			earlier.revertedBy = append(earlier.revertedBy, c)
		}
	}
}

// saysReverted returns the changes that the messages of c claim to undo.
func (t *timeline) saysReverted(c *change) []*change {
	var undone []*change
	for _, m := range c.Messages() {
		refs := m.Reverts()
		named := t.index.named(c, refs)
		// A title is weak evidence, but a rebase leaves no other.
		if len(named) == 0 && refs.Title != "" && m.Title() == c.Title() {
			named = t.index.titled(c, refs.Title)
		}
		undone = append(undone, named...)
	}
	return undone
}

// findDuplicates sets original. It looks only backwards, so what lands later
// cannot change the answer. A change that returns after a revert starts afresh.
func (t *timeline) findDuplicates() {
	copies := map[digest][]*change{}
	for _, c := range t.changes {
		if c.content == (digest{}) {
			continue
		}
		earlier := copies[c.content]
		if len(earlier) == 0 || slices.ContainsFunc(earlier, c.relands) {
			c.original = t.saysCopied(c)
			copies[c.content] = []*change{c}
			continue
		}
		c.original = cmp.Or(earlier[0].original, earlier[0])
		copies[c.content] = append(earlier, c)
	}
}

// saysCopied returns the change on another branch that c calls its original, or whose
// title it has. It compares no content, since a backport often has to differ.
func (t *timeline) saysCopied(c *change) *change {
	var named []*change
	for _, m := range c.Messages() {
		named = append(named, t.index.named(c, m.Copies())...)
	}
	for _, other := range append(named, t.index.titled(c, c.Title())...) {
		if other.testable() && other.Landed().Before(c.Landed()) && !c.Base.Reaches(other.Fix) && sharesSource(c, other) {
			return cmp.Or(other.original, other)
		}
	}
	return nil
}

func sharesSource(a, b *change) bool {
	others := slices.Collect(b.files(layout.Source))
	for f := range a.files(layout.Source) {
		sameName := func(other diff.File) bool { return path.Base(other.Path) == path.Base(f.Path) }
		if slices.ContainsFunc(others, sameName) {
			return true
		}
	}
	return false
}

// relands reports whether c landed on a branch where earlier had been reverted.
func (c *change) relands(earlier *change) bool {
	return slices.ContainsFunc(earlier.revertedBy, func(revert *change) bool { return c.Base.Reaches(revert.Fix) })
}
