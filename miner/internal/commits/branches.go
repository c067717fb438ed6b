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
	// holds marks the commits that a long-lived branch points at.
	holds map[*Commit]bool
}

var usualNames = regexp.MustCompile(`(?i)^(?:main|master|trunk|default|dev|devel|develop|development|next|` +
	`stable|maint|maintenance|lts|staging|production|prod|releases?(?:/.+)?|` +
	`(?:release-branch\.[a-z]*|(?:releases?|stable|support|maint|maintenance|lts|branch)[-_/]?v?|v)\d[\dx._-]*|` +
	`\d+(?:\.(?:\d+|x))+(?:[-_](?:stable|maint|maintenance|lts|branch|dev))?)$`)

func (b Branches) longLived(name string) bool {
	return name != "" && (usualNames.MatchString(name) || slices.Contains(b.Names, name) ||
		slices.ContainsFunc(b.Globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }))
}

// longLivedIn is longLived for a branch in the repository of owner, if known.
func (b Branches) longLivedIn(owner, name string) bool {
	fork := owner != "" && !strings.EqualFold(owner, b.Owner)
	if fork && (isForkDefault(name) || slices.Contains(b.Names, name)) {
		return false
	}
	return b.longLived(name)
}

// isForkDefault reports whether contributors work on a branch of that name in
// their forks, where it is a topic.
func isForkDefault(name string) bool {
	return slices.Contains([]string{"main", "master", "dev", "develop"}, name)
}

// WithRefs adds what the repository's branches show: a commit that a long-lived
// one points at has landed, whatever the merge that brings it in is called.
func (b Branches) WithRefs(g *Graph, refs []Ref) Branches {
	b.holds = map[*Commit]bool{}
	for _, ref := range refs {
		name, ok := strings.CutPrefix(ref.Name, "refs/heads/")
		if !ok {
			name, ok = strings.CutPrefix(ref.Name, "refs/remotes/origin/")
		}
		if c := g.Commit(ref.Commit); ok && c != nil && b.longLived(name) {
			b.holds[c] = true
		}
	}
	return b
}
