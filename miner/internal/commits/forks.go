package commits

import (
	"path"
	"slices"
	"strings"
)

// forkSign is how well messages show that a pull request came from a fork.
type forkSign int

const (
	noFork forkSign = iota
	// possibleFork means that the message names an owner, and the repository's own is not known.
	possibleFork
	// likelyFork means that it names another owner or project, which also happens after a repository moves.
	likelyFork
	certainFork
)

// forkOf judges the merge m, whose branch holds the pull requests given.
func (w *walker) forkOf(m *Commit, requests []*Commit) forkSign {
	merge := m.Message.Merge
	elsewhere := func(c *Commit) bool {
		project := c.Message.Merge.Project
		return project != "" && merge.Project != "" && project != merge.Project
	}
	// Bitbucket writes a fork's branch as OWNER/NAME/BRANCH.
	segments := strings.Split(merge.From, "/")
	switch {
	case m.Message.PullRequest == 0:
		return noFork
	case merge.Fork, merge.From != "" && merge.From == merge.Into:
		return certainFork
	case slices.ContainsFunc(requests, elsewhere):
		return likelyFork
	case merge.Owner == "" && len(segments) > 1 && strings.EqualFold(segments[1], w.branches.Name):
		return likelyFork
	case merge.Owner == "", strings.EqualFold(merge.Owner, w.branches.Owner):
		return noFork
	case w.branches.Owner == "":
		return possibleFork
	}
	return likelyFork
}

// numberedHere reports whether the pull requests inside a fork's branch are this
// repository's, as when a maintainer carries one long-lived branch to another. Their numbers
// are then near that of m, and belong to no other landing. A fork counts its own from 1.
func (w *walker) numberedHere(m *Commit, requests []*Commit, fork forkSign) bool {
	factor := 2
	if fork == possibleFork {
		factor = 10
	}
	taken := func(c *Commit) bool {
		title, landed := w.titles[c.Message.PullRequest]
		return landed && c.isMerge() && title != c.Message.Title()
	}
	here := func(c *Commit) bool {
		inner := c.Message
		outer := m.Message
		if inner.Merge.Project != "" && outer.Merge.Project != "" {
			if inner.Merge.Project == outer.Merge.Project {
				return true
			}
			if fork == certainFork {
				return false
			}
		}
		// A fork's numbers can be near by chance, and in a young repository they always are.
		fromAnother := inner.Merge.Owner != "" && !strings.EqualFold(inner.Merge.Owner, outer.Merge.Owner)
		if w.mergesMainIntoMain(m) && !fromAnother {
			return false
		}
		return inner.PullRequest*factor > outer.PullRequest && inner.PullRequest < outer.PullRequest*factor
	}
	return slices.ContainsFunc(requests, here) && !slices.ContainsFunc(requests, taken)
}

// mergesMainIntoMain reports whether m brings a main branch into the history of
// this repository's own. That takes two repositories, even if this one has moved.
func (w *walker) mergesMainIntoMain(m *Commit) bool {
	isMain := func(name string) bool { return name == "main" || name == "master" }
	isOther := func(name string) bool { return name != "" && !isMain(name) }
	return isMain(path.Base(m.Message.Merge.From)) && !slices.ContainsFunc(w.branches.Names, isOther)
}
