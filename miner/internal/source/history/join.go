package history

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/miner/internal/commits"
)

// joinParts settles the merges that the graph leaves unclear. A branch that has
// both tests and source, while none of the changes inside it does, is one change.
func (t *timeline) joinParts(ctx context.Context) error {
	var wholes []*change
	parts := map[*commits.Landing][]*change{}
	for _, c := range t.changes {
		if c.Within == nil {
			continue
		}
		if parts[c.Within] == nil {
			wholes = append(wholes, &change{Landing: c.Within})
		}
		parts[c.Within] = append(parts[c.Within], c)
	}
	wholes = filter(wholes, func(whole *change) bool {
		return t.inWindow(whole) || slices.ContainsFunc(parts[whole.Landing], t.inWindow)
	})
	if len(wholes) == 0 {
		return nil
	}
	needed := slices.Clone(wholes)
	for _, whole := range wholes {
		needed = append(needed, parts[whole.Landing]...)
	}
	if err := t.listFiles(ctx, needed); err != nil {
		return err
	}
	for _, whole := range wholes {
		if whole.testable() && !slices.ContainsFunc(parts[whole.Landing], (*change).testable) {
			t.changes = filter(t.changes, func(c *change) bool { return c.Within != whole.Landing })
			t.changes = append(t.changes, whole)
		}
	}
	slices.SortStableFunc(t.changes, byLanding)
	t.index = newIndex(t.changes)
	return nil
}
