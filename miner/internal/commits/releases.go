package commits

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var releaseTag = regexp.MustCompile(`^refs/tags/(?:(?:release|rel|version)[-_/]?)?[vV]?` +
	`((\d+(?:\.\d+)+)([-.]?(?:a|b|rc|alpha|beta|pre|dev|post)[-.]?\d*)?)$`)

type release struct {
	name    string
	numbers []int
	// rank puts 1.0rc1 before 1.0, and that before 1.0.post1.
	rank int
}

func (r *release) after(other *release) bool {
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

// findReleases gives every commit its nearest release tag in one pass. Where branches meet the higher
// version wins, since merging 1.9.1 into 2.0 does not make the project 1.9.1.
func (g *Graph) findReleases() {
	offer := func(c *Commit, r *release) {
		if r != nil && r != c.release && (c.release == nil || r.after(c.release)) {
			c.release = r
		}
	}
	for name, c := range g.refs {
		offer(c, parseRelease(name))
	}
	for _, c := range g.commits {
		if c.release == nil {
			for _, parent := range c.Parents {
				offer(c, parent.release)
			}
		}
	}
}

// Version is that of the nearest release tag at or before c, without a leading v, or "".
func (c *Commit) Version() string {
	if c.release == nil {
		return ""
	}
	return c.release.name
}
