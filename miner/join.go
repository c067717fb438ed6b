package miner

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/history"
)

// joinParts settles the merges that the graph leaves unclear. A branch that has
// both tests and source, while none of the changes inside it does, is one change.
func (p *past) joinParts(ctx context.Context, repo *git.Repo, objects *git.Objects, rules rules) error {
	var wholes []*change
	parts := map[*history.Landing][]*change{}
	for _, c := range p.changes {
		if c.Within == nil {
			continue
		}
		if parts[c.Within] == nil {
			wholes = append(wholes, &change{Landing: c.Within})
		}
		parts[c.Within] = append(parts[c.Within], c)
	}
	inWindow := func(c *change) bool { return rules.inWindow(c.Landed()) }
	wholes = filter(wholes, func(whole *change) bool {
		return inWindow(whole) || slices.ContainsFunc(parts[whole.Landing], inWindow)
	})
	if len(wholes) == 0 {
		return nil
	}
	needed := slices.Clone(wholes)
	for _, whole := range wholes {
		needed = append(needed, parts[whole.Landing]...)
	}
	if err := listFiles(ctx, repo, objects, rules, needed); err != nil {
		return err
	}
	for _, whole := range wholes {
		if whole.testable() && !slices.ContainsFunc(parts[whole.Landing], (*change).testable) {
			p.changes = filter(p.changes, func(c *change) bool { return c.Within != whole.Landing })
			p.changes = append(p.changes, whole)
		}
	}
	slices.SortStableFunc(p.changes, func(a, b *change) int { return a.Landed().Compare(b.Landed()) })
	p.index = newIndex(p.changes)
	return nil
}
