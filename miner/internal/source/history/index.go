package history

import (
	"slices"
	"strings"

	"github.com/fixmine/fixmine/miner/internal/commits"
)

// shortID is the length of the shortest hash that a message is searched for.
const shortID = 7

// index finds the changes that a message names. Each list is in landing order.
type index struct {
	byCommit     map[string][]*change // By the first shortID digits.
	byRequest    map[int][]*change
	byTitle      map[string][]*change
	byAuthorship map[authorship][]*change
}

// authorship is the part of a commit that a cherry-pick keeps.
type authorship struct {
	author string
	time   int64
}

func authorshipOf(c *commits.Commit) authorship {
	return authorship{c.Author, c.Authored.Unix()}
}

// newIndex also settles which change owns each pull request number.
func newIndex(changes []*change) index {
	x := index{map[string][]*change{}, map[int][]*change{}, map[string][]*change{}, map[authorship][]*change{}}
	for _, c := range changes {
		if c.PullRequest != 0 {
			c.ownsNumber = len(x.byRequest[c.PullRequest]) == 0
			add(x.byRequest, c.PullRequest, c)
		}
		add(x.byTitle, commits.BareTitle(c.Title()), c)
		add(x.byCommit, c.Fix.ID[:shortID], c)
		for _, commit := range c.Commits {
			add(x.byCommit, commit.ID[:shortID], c)
			add(x.byAuthorship, authorshipOf(commit), c)
		}
	}
	return x
}

func add[K comparable](lists map[K][]*change, key K, c *change) {
	if list := lists[key]; len(list) == 0 || list[len(list)-1] != c {
		lists[key] = append(list, c)
	}
}

// named returns the changes other than from that refs name by hash or number.
func (x index) named(from *change, refs commits.References) []*change {
	var found []*change
	for _, id := range refs.Commits {
		has := func(commit *commits.Commit) bool { return strings.HasPrefix(commit.ID, id) }
		found = append(found, filter(x.byCommit[id[:shortID]], func(c *change) bool {
			return has(c.Fix) || slices.ContainsFunc(c.Commits, has)
		})...)
	}
	for _, number := range refs.PullRequests {
		found = append(found, x.byRequest[number]...)
	}
	return filter(found, func(c *change) bool { return c != from })
}

// titled returns the last change before from that has the title, if any.
func (x index) titled(from *change, title string) []*change {
	for _, c := range slices.Backward(x.byTitle[commits.BareTitle(title)]) {
		if c != from && !c.Landed().After(from.Landed()) {
			return []*change{c}
		}
	}
	return nil
}

// related returns the changes, however old, that those given could be copies of.
func (x index) related(changes []*change) []*change {
	var found []*change
	seen := map[authorship]bool{}
	for _, c := range changes {
		for _, m := range c.Messages() {
			found = append(found, x.named(c, m.Mentions())...)
			found = append(found, x.titled(c, m.Title())...)
		}
		for _, commit := range c.Commits {
			if w := authorshipOf(commit); !seen[w] {
				seen[w] = true
				found = append(found, x.byAuthorship[w]...)
			}
		}
	}
	return found
}
