package history

import (
	"slices"
)

// Reaches reports whether other is c or one of its ancestors.
func (c *Commit) Reaches(other *Commit) bool {
	return other.order <= c.order && len(beyond(c, other)) == 0
}

// beyond returns the commits of `git rev-list base..tip`, parents first.
func beyond(base, tip *Commit) []*Commit {
	// Commits leave the queue after all of their children, so by then it is
	// known whether base reaches them. open counts the queued ones that it does not.
	var queue, found []*Commit
	reached := map[*Commit]bool{}
	open := 0
	push := func(c *Commit, fromBase bool) {
		was, queued := reached[c]
		reached[c] = was || fromBase
		switch {
		case !queued:
			at, _ := slices.BinarySearchFunc(queue, c, func(a, b *Commit) int { return a.order - b.order })
			queue = slices.Insert(queue, at, c)
			if !fromBase {
				open++
			}
		case fromBase && !was:
			open--
		}
	}
	push(tip, false)
	push(base, true)
	for open > 0 {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if !reached[c] {
			open--
			found = append(found, c)
		}
		for _, parent := range c.Parents {
			push(parent, reached[c])
		}
	}
	slices.Reverse(found)
	return found
}
