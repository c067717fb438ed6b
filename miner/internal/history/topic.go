package history

import (
	"slices"

	"github.com/fixmine/fixmine/miner/internal/message"
)

// topic returns the commits that m brings in if they are one topic branch, and
// nil if they are, or hold, changes that landed on their own.
func (w *walker) topic(m *Commit) []*Commit {
	if len(m.Parents) > 2 || w.onLine[m.Parents[1].order] || w.namesLongLived(m) {
		return nil
	}
	side := beyond(m.Parents[0], m.Parents[1])
	inside := make(map[*Commit]bool, len(side))
	for _, c := range side {
		inside[c] = true
	}
	landed := func(c *Commit) bool {
		if w.onLine[c.order] || w.branches.holds[c] {
			return true
		}
		if c.isMerge() {
			return w.landsInside(c, inside)
		}
		// A squash by the forge. A copy that a person picked has another committer.
		request := c.Message.PullRequest
		return c.Committer == "noreply@github.com" && request != 0 && request != m.Message.PullRequest
	}
	if slices.ContainsFunc(side, landed) || mostlySquashes(side) {
		return nil
	}
	return side
}

// namesLongLived reports whether the message of m says that a long-lived branch
// was merged, in its subject or in the title of its pull request.
func (w *walker) namesLongLived(m *Commit) bool {
	merge := m.Message.Merge
	titled := message.ParseMerge(m.Message.Title())
	return merge.Pull || w.branches.longLivedIn(merge.Owner, merge.From) ||
		titled.Into != "" && w.branches.longLived(titled.From)
}

// landsInside reports whether the merge c shows that the branch with the
// commits inside is no topic.
func (w *walker) landsInside(c *Commit, inside map[*Commit]bool) bool {
	merge := c.Message.Merge
	if merge.From != merge.Into && w.branches.longLived(merge.From) && w.branches.longLived(merge.Into) && !isForkDefault(merge.Into) {
		return true
	}
	// A topic catches up with its target, which brings in nothing new, and
	// with its own remote copy. Any other merge landed something on it.
	return !merge.Pull && slices.ContainsFunc(c.Parents[1:], func(parent *Commit) bool { return inside[parent] })
}

// mostlySquashes reports whether most commits name a pull request of their own.
// One number is as likely an issue's, or that of a backport's original.
func mostlySquashes(side []*Commit) bool {
	requests := map[int]bool{}
	for _, c := range side {
		if request := c.Message.PullRequest; request != 0 {
			requests[request] = true
		}
	}
	return len(requests) >= 2 && 2*len(requests) > len(side)
}
