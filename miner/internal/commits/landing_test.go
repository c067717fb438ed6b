package commits

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

// load makes a graph of commits that are written as "ID PARENTS: MESSAGE", parents first and an hour apart.
func load(t *testing.T, lines ...string) *Graph {
	t.Helper()
	var log strings.Builder
	for i, line := range lines {
		ids, message, _ := strings.Cut(line, ": ")
		fmt.Fprintf(&log, "%s\nann@example.com\nann@example.com\n%d\n%[2]d\n%s\x00", ids, 1_000_000_000+i*3600, message)
	}
	g := &Graph{byID: map[string]*Commit{}}
	if err := g.read(bufio.NewReader(strings.NewReader(log.String()))); err != nil {
		t.Fatal(err)
	}
	return g
}

// The merge m brings in a branch, on which x and y merge the steps a and b.
func TestWhatAMergeLands(t *testing.T) {
	const (
		github = "Merge pull request #%d from ann/step"
		gitlab = "Merge branch 'step' into 'main'\n\nSee merge request %s!%%d"
		outer  = "Merge branch 'develop' into 'main'\n\nSee merge request acme/lib!269"
	)
	for name, c := range map[string]struct {
		inner, outer string
		first        int
		want         string
	}{
		"a fork":                 {github, "Merge pull request #269 from ann/main", 1, "m#269(fork)"},
		"a busy fork":            {github, "Merge pull request #269 from ann/main", 260, "m#269(fork)"},
		"carried through a fork": {github, "Merge pull request #269 from ann/sync", 260, "x#260(unclear) y#261(unclear)"},
		"develop":                {github, "Merge pull request #269 from acme/develop", 1, "x#1 y#2"},
		"a branch of no kind":    {github, "Merge pull request #269 from acme/work", 1, "x#1(unclear) y#2(unclear)"},
		"GitLab's fork":          {fmt.Sprintf(gitlab, "ann/lib"), outer, 1, "m#269(fork)"},
		"GitLab's develop":       {fmt.Sprintf(gitlab, "acme/lib"), outer, 1, "x#1 y#2"},
		"Bitbucket's fork":       {"Merged in step (pull request #%d)", "Merged in ann/lib/main (pull request #269)", 1, "m#269(fork)"},
		"sub-branches":           {"Merge branch 'step%d' into work", "Merge pull request #269 from acme/work", 1, "m#269"},
		"a plain merge of a tag": {github, "Merge tag 'v1.2'", 1, "x#1 y#2"},
	} {
		g := load(t, "r: Start", "a r: A", "x r a: "+fmt.Sprintf(c.inner, c.first),
			"b x: B", "y x b: "+fmt.Sprintf(c.inner, c.first+1), "m r y: "+c.outer)
		var got []string
		for _, l := range g.Landings(Branches{Names: []string{"main"}, Owner: "acme", Name: "lib"})[1:] {
			text := fmt.Sprint(l.Fix.ID, "#", l.PullRequest)
			if l.FromFork {
				text += "(fork)"
			}
			if l.Within != nil {
				text += "(unclear)"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestVersionsAndAncestors(t *testing.T) {
	g := load(t, "r: Start", "a r: A", "b r: B", "c a: C", "m b c: Merge")
	g.refs = map[string]*Commit{
		"refs/tags/v1.10.0-rc1": g.Commit("a"), "refs/tags/v1.10.0": g.Commit("a"),
		"refs/tags/release-1.9.1": g.Commit("b"), "refs/tags/nightly": g.Commit("m"),
	}
	g.findReleases()
	for id, want := range map[string]string{"r": "", "a": "1.10.0", "b": "1.9.1", "c": "1.10.0", "m": "1.10.0"} {
		if got := g.Commit(id).Version(); got != want {
			t.Errorf("%s has the version %q, want %q", id, got, want)
		}
	}
	for pair, want := range map[string]bool{"ma": true, "cr": true, "cc": true, "cb": false, "ba": false, "rm": false} {
		if g.Commit(pair[:1]).Reaches(g.Commit(pair[1:])) != want {
			t.Errorf("%c reaches %c: want %v", pair[0], pair[1], want)
		}
	}
}
