package commits

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Branches tells long-lived branches from topics. The zero value knows the
// usual names.
type Branches struct {
	// Names are those of the default branch and the mined one.
	Names []string
	// Globs are valid doublestar patterns for more names.
	Globs []string
	// Owner owns the repository, and is empty if that is not known. A pull request
	// from another owner is from a fork.
	Owner string
	// Name is the repository's, which its forks share.
	Name string
}

var usualNames = regexp.MustCompile(`(?i)^(?:main|master|trunk|default|dev|devel|develop|development|next|` +
	`stable|maint|maintenance|lts|staging|production|prod|releases?(?:/.+)?|` +
	`(?:release-branch\.[a-z]*|(?:releases?|stable|support|maint|maintenance|lts|branch)[-_/]?v?|v)\d[\dx._-]*|` +
	`\d+(?:\.(?:\d+|x))+(?:[-_](?:stable|maint|maintenance|lts|branch|dev))?)$`)

func (b Branches) longLived(name string) bool {
	return name != "" && (usualNames.MatchString(name) || slices.Contains(b.Names, name) ||
		slices.ContainsFunc(b.Globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }))
}

// isForkDefault reports whether contributors work on a branch of that name in
// their forks, where it is a topic.
func isForkDefault(name string) bool {
	return slices.Contains([]string{"main", "master", "dev", "develop"}, name)
}

// shape is what a merge brings in.
type shape int

const (
	// longLivedBranch is, or holds, changes that landed on their own.
	longLivedBranch shape = iota
	// topicBranch is one change.
	topicBranch
	// forkBranch is one change, in which numbers are those of another repository.
	forkBranch
	// unclearBranch holds what looks like landings, and nothing says whether it is long-lived.
	unclearBranch
)

// shapeOf classifies the merge m. Unless that is of a long-lived branch, it also returns the commits that m brings in.
func (w *walker) shapeOf(m *Commit) (shape, []*Commit) {
	named := w.namesLongLived(m)
	if len(m.Parents) > 2 || w.onLine[m.Parents[1].order] || named && m.Message.PullRequest == 0 {
		return longLivedBranch, nil
	}
	side := beyond(m.Parents[0], m.Parents[1])
	if slices.ContainsFunc(side, func(c *Commit) bool { return w.onLine[c.order] || w.isTip[c] }) {
		return longLivedBranch, nil
	}
	inner := innerLandings(m, side)
	requests := slices.DeleteFunc(slices.Clone(inner), func(c *Commit) bool { return !namesOtherRequest(c, m) })
	fork := w.forkOf(m, requests)
	switch {
	case w.titleNamesLongLived(m):
		return longLivedBranch, nil
	case fork != noFork && len(requests) > 0 && !w.numberedHere(m, requests, fork):
		return forkBranch, side
	case named && fork != certainFork, w.holdsLongLived(side, inner):
		return longLivedBranch, nil
	case len(inner) == 0:
		return topicBranch, side
	case len(requests) == 0 && (fork >= likelyFork || w.holdsSubBranches(m, inner)):
		return topicBranch, side
	}
	return unclearBranch, side
}

// namesLongLived reports whether the subject of m says that a long-lived branch was merged. In a fork, main is not one.
func (w *walker) namesLongLived(m *Commit) bool {
	merge := m.Message.Merge
	inFork := merge.Owner != "" && !strings.EqualFold(merge.Owner, w.branches.Owner)
	isDefault := isForkDefault(merge.From) || slices.Contains(w.branches.Names, merge.From)
	return merge.Pull || w.branches.longLived(merge.From) && (!inFork || !isDefault)
}

// titleNamesLongLived is namesLongLived for a title that a person gave the pull request.
func (w *walker) titleNamesLongLived(m *Commit) bool {
	title := m.Message.Title()
	titled := parseMergeLine(title)
	return title != m.Message.Subject && titled.Into != "" && w.branches.longLived(titled.From)
}

// innerLandings returns the merges and squashes that put work on the branch which m merges.
func innerLandings(m *Commit, side []*Commit) []*Commit {
	inside := make(map[*Commit]bool, len(side))
	for _, c := range side {
		inside[c] = true
	}
	squashes := mostlySquashes(side)
	return slices.DeleteFunc(slices.Clone(side), func(c *Commit) bool {
		if c.isMerge() {
			// A topic catches up with its target, which brings in nothing new, and with its own remote copy.
			bringsWork := slices.ContainsFunc(c.Parents[1:], func(parent *Commit) bool { return inside[parent] })
			return c.Message.Merge.Pull || !bringsWork
		}
		// The forge commits its squashes. A copy that a person picked has another committer.
		return !namesOtherRequest(c, m) || !squashes && c.Committer != "noreply@github.com"
	})
}

func namesOtherRequest(c, m *Commit) bool {
	request := c.Message.PullRequest
	return request != 0 && request != m.Message.PullRequest
}

// holdsLongLived reports whether a merge among side is one between long-lived
// branches, or brings in new commits of one. A fork's own main does not count.
func (w *walker) holdsLongLived(side, inner []*Commit) bool {
	shared := func(name string) bool { return w.branches.longLived(name) && !isForkDefault(name) }
	between := func(c *Commit) bool {
		merge := c.Message.Merge
		return c.isMerge() && merge.From != merge.Into && w.branches.longLived(merge.From) && shared(merge.Into)
	}
	brings := func(c *Commit) bool { return c.isMerge() && shared(c.Message.Merge.From) }
	return slices.ContainsFunc(side, between) || slices.ContainsFunc(inner, brings)
}

var topicName = regexp.MustCompile(`(?i)(?:^|/)(?:(?:bug|hot)?fix(?:es)?|bugs?|feat(?:ure)?s?|topic|issues?)(?:$|[/_-])`)

// holdsSubBranches reports whether inner, none of which is a pull request, are the
// parts of a topic. In a project that uses pull requests, a separate change would have its own.
func (w *walker) holdsSubBranches(m *Commit, inner []*Commit) bool {
	if m.Message.PullRequest == 0 && !topicName.MatchString(m.Message.Merge.From) {
		return false
	}
	return !slices.ContainsFunc(inner, func(c *Commit) bool {
		// git leaves "into" out on main and master.
		merge := c.Message.Merge
		return merge.Into == "" || w.branches.longLived(merge.Into) || w.branches.longLived(merge.From)
	})
}

// mostlySquashes reports whether most commits name a pull request of their own.
// A single number could just as well be an issue's, or that of a backport's original.
func mostlySquashes(side []*Commit) bool {
	requests := map[int]bool{}
	for _, c := range side {
		if request := c.Message.PullRequest; request != 0 {
			requests[request] = true
		}
	}
	return len(requests) >= 2 && 2*len(requests) > len(side)
}
