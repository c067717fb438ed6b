package commits

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
)

// Ref is a branch or a tag, by its full name.
type Ref struct {
	Name, Commit string
}

// Refs lists the repository's branches and tags.
func Refs(ctx context.Context, repo *git.Repo) ([]Ref, error) {
	out, err := repo.Output(ctx, nil, "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)")
	if err != nil {
		return nil, fmt.Errorf("listing branches and tags: %w", err)
	}
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimRight(line, " \n"), " ")
		refs = append(refs, Ref{Name: fields[0], Commit: fields[len(fields)-1]})
	}
	return refs, nil
}

var releaseTag = regexp.MustCompile(`^refs/tags/(?:(?:release|rel|version)[-_/]?)?[vV]?` +
	`((\d+(?:\.\d+)+)([-.]?(?:a|b|rc|alpha|beta|pre|dev|post)[-.]?\d*)?)$`)

type release struct {
	name    string
	numbers []int
	// rank puts 1.0rc1 before 1.0, and that before 1.0.post1.
	rank int
}

func (r *release) after(other *release) bool {
	if other == nil {
		return true
	}
	byNumbers := slices.Compare(r.numbers, other.numbers)
	return cmp.Or(byNumbers, cmp.Compare(r.rank, other.rank), cmp.Compare(r.name, other.name)) > 0
}

func parseRelease(ref string) *release {
	g := releaseTag.FindStringSubmatch(ref)
	if g == nil {
		return nil
	}
	r := &release{name: g[1]}
	for part := range strings.SplitSeq(g[2], ".") {
		n, _ := strconv.Atoi(part) // Too many digits give the greatest int.
		r.numbers = append(r.numbers, n)
	}
	if strings.Contains(g[3], "post") {
		r.rank = 1
	} else if g[3] != "" {
		r.rank = -1
	}
	return r
}

// Versions knows the nearest release tag at or before each commit.
type Versions []*release

// Versions finds the release of every commit in one pass. Where branches meet the higher version
// wins, since merging 1.9.1 into 2.0 does not make the project 1.9.1.
func (g *Graph) Versions(refs []Ref) Versions {
	versions := make(Versions, len(g.commits))
	offer := func(c *Commit, r *release) {
		if c != nil && r != nil && r != versions[c.order] && r.after(versions[c.order]) {
			versions[c.order] = r
		}
	}
	for _, ref := range refs {
		offer(g.Commit(ref.Commit), parseRelease(ref.Name))
	}
	for _, c := range g.commits {
		if versions[c.order] == nil {
			for _, parent := range c.Parents {
				offer(c, versions[parent.order])
			}
		}
	}
	return versions
}

// At returns the version of c without a leading v, or "".
func (v Versions) At(c *Commit) string {
	if v[c.order] == nil {
		return ""
	}
	return v[c.order].name
}
