package history_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

func TestBranchThatHoldsLandings(t *testing.T) {
	testutil.Slow(t)
	const (
		github  = "Merge pull request #%d from ann/step"
		gitlab  = "Merge branch 'step' into 'main'\n\nSee merge request %s!%%d"
		subStep = "Merge branch 'step%d' into work"
	)
	for name, tc := range map[string]struct {
		// inner has a verb for the number of each of the two steps, which count from first.
		inner, outer  string
		first, number int
		repo          string
		squash, split bool
		opened        bool
	}{
		"GitHub's fork":        {inner: github, outer: "Merge pull request #269 from ann/main"},
		"a fork's own stable":  {inner: github, outer: "Merge pull request #269 from ann/stable"},
		"a fork, with no name": {inner: github, outer: "Merge pull request #269 from ann/main", repo: "local/lib"},
		"a fork's squashes":    {inner: "Fix it (#%d)", outer: "Merge pull request #269 from ann/main", squash: true},
		"a young repository's fork": {
			inner: github, first: 2, outer: "Merge pull request #5 from ann/main", number: 5,
		},
		"a young repository's fork, with no name": {
			inner: github, first: 2, outer: "Merge pull request #5 from ann/main", number: 5, repo: "local/lib",
		},
		"a young repository's fork's squashes": {
			inner: "Fix it (#%d)", first: 2, outer: "Merge pull request #5 from ann/master", number: 5, squash: true,
		},
		"a young repository's fork on Gitea": {
			inner: "Merge pull request 'Step' (#%d) from step into main", first: 2,
			outer: "Merge pull request 'Mend' (#5) from ann/lib:main into main", number: 5,
		},
		"a young repository's fork on Bitbucket": {
			inner: "Merged in step (pull request #%d)", first: 2, outer: "Merged in ann/lib/main (pull request #5)", number: 5,
		},
		"a busy fork": {inner: github, first: 260, outer: "Merge pull request #269 from ann/main"},
		"others' requests, carried through a fork's main": {
			inner: "Merge pull request #%d from bob/step", first: 260, outer: "Merge pull request #269 from ann/main", opened: true,
		},
		"a fork's plain merges": {
			inner: "Merge branch 'step%d'", outer: "Merge pull request #269 from ann/main",
		},
		"GitLab's fork": {
			inner: fmt.Sprintf(gitlab, "ann/lib"), first: 200,
			outer: "Merge branch 'main' into 'main'\n\nSee merge request acme/lib!269",
		},
		"GitLab's fork's develop": {
			inner: fmt.Sprintf(gitlab, "ann/lib"), outer: "Merge branch 'develop' into 'main'\n\nSee merge request acme/lib!269",
		},
		"Gitea's fork": {
			inner: "Merge pull request 'Step' (#%d) from step into main",
			outer: "Merge pull request 'Mend' (#269) from ann/lib:main into main",
		},
		"Bitbucket's fork": {inner: "Merged in step (pull request #%d)", outer: "Merged in ann/lib/main (pull request #269)"},
		"Bitbucket Data Center's fork": {
			inner: "Merge pull request #%d in ~ANN/lib from step to main",
			outer: "Merge pull request #269 in ACME/lib from ~ANN/lib:main to main",
		},
		"Azure's parts":            {inner: "Merged PR %d: Step", outer: "Merged PR 269: Mend", split: true},
		"stacked parts":            {inner: github, first: 260, outer: "Merge pull request #269 from acme/work", split: true},
		"sub-branches":             {inner: subStep, outer: "Merge pull request #269 from acme/work"},
		"sub-branches of a topic":  {inner: subStep, outer: "Merge branch 'fix/total' (#269)"},
		"Azure's release":          {inner: "Merged PR %d: Step", outer: "Merged PR 269: Release", opened: true},
		"develop":                  {inner: github, outer: "Merge pull request #269 from acme/develop", opened: true},
		"a branch of no kind":      {inner: github, outer: "Merge pull request #269 from acme/work", opened: true},
		"develop, before a move":   {inner: github, first: 260, outer: "Merge pull request #269 from old/develop", opened: true},
		"carried through a fork":   {inner: github, first: 260, outer: "Merge pull request #269 from ann/sync", opened: true},
		"merges without a request": {inner: subStep, outer: "Merge branch 'work'", opened: true},
		"GitLab's develop": {
			inner: fmt.Sprintf(gitlab, "acme/lib"), opened: true,
			outer: "Merge branch 'develop' into 'main'\n\nSee merge request acme/lib!269",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, nil)
			p.branch("work", "main")
			steps := []gittest.Files{{"a.go": "a\n", "a_test.go": "a\n"}, {"b.go": "b\n", "b_test.go": "b\n"}}
			if tc.split {
				steps = []gittest.Files{{"a.go": "a\n"}, {"a_test.go": "a\n"}}
			}
			parts := outcomes{}
			for i, files := range steps {
				message := fmt.Sprintf(tc.inner, tc.first+i+1)
				if tc.squash {
					parts[p.Commit(message, files)] = candidate
					continue
				}
				p.branch(fmt.Sprint("step", i), "work")
				p.Commit(fmt.Sprint("Step ", i), files)
				parts[p.land(fmt.Sprint("step", i), "work", message)] = candidate
			}
			merge := p.land("work", "main", tc.outer)

			settings := task.Settings{Repo: tc.repo}
			if tc.opened {
				p.expect(settings, parts)
				return
			}
			got := p.expect(settings, outcomes{merge: candidate})[merge].Task
			equal(t, "the change", []string{got.Repo, got.InstanceID[len(got.Repo)+1:], got.BaseCommit},
				[]string{cmp.Or(tc.repo, "acme/lib"), fmt.Sprint("-", cmp.Or(tc.number, 269)), p.root})
			equal(t, "unverified dates", len(got.Flags) > 0, tc.squash)
		})
	}
}
