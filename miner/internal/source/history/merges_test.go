package history_test

import (
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

func TestTopicMergeIsOneChange(t *testing.T) {
	for i, message := range []string{
		"Merge pull request #7 from ann/fix-x\n\nKeep order",
		"Merge pull request #7 from ann/main\n\nKeep order",
		"Merge pull request #7 from acme/maintenance/tidy\n\nKeep order",
		"Merge branch 'fix-x' into 'main'\n\nKeep order\n\nSee merge request acme/lib!7",
		"Keep order (#7)",
	} {
		t.Run(message, func(t *testing.T) {
			if i > 0 {
				testutil.Slow(t)
			}
			t.Parallel()
			p := newProject(t, nil)
			p.branch("fix-x", "main")
			p.Commit("Show the fault (#3)", gittest.Files{"x_test.go": "test\n"})
			p.checkout("main")
			early := p.fix("Fix a", "a")
			p.land("main", "fix-x", "Merge branch 'main' into fix-x")
			p.branch("remote-copy", "fix-x")
			p.Commit("Sort the keys", gittest.Files{"x.go": "fix\n"})
			p.land("remote-copy", "fix-x", "Merge branch 'fix-x' of example.com:ann/lib into fix-x")
			p.checkout("main")
			base := p.fix("Fix b", "b")
			merge := p.Merge("fix-x", message)

			c := p.expect(task.Settings{}, outcomes{early: candidate, base: candidate, merge: candidate})[merge]
			equal(t, "change", []string{c.Task.BaseCommit, c.Task.InstanceID, c.Subject[:10], c.Task.CreatedAt, c.Task.ProblemStatement},
				[]string{base, "acme__lib-7", "Keep order", "2026-03-02T00:00:00Z", "Keep order\n\nShow the fault\n\nSort the keys"})
			equal(t, "files", [][]string{c.TestFiles, c.FixFiles, c.Task.Flags}, [][]string{{"x_test.go"}, {"x.go"}, nil})
		})
	}
}

func TestStableAndMainMergedBothWays(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.branch("stable", "main")
	old := p.pullRequest("stable", "a", "Fix a (#1)")
	p.on("2026-04-02")
	direct := p.fix("Fix b", "b")
	onMain := p.pullRequest("main", "c", "Fix c (#2)")
	p.land("stable", "main", "Merge stable into main (#3)")
	p.land("main", "stable", "Merge Main into Stable (#4)")
	later := p.pullRequest("stable", "d", "Fix d (#5)")
	last := p.pullRequest("main", "e", "Fix e (#6)")
	p.branch("sync", "stable")
	p.Merge("main", "Resolve conflicts")
	p.land("sync", "main", "Catch up (#7)")

	want := outcomes{old: candidate, direct: candidate, onMain: candidate, later: candidate, last: candidate}
	for fix, c := range p.expect(task.Settings{}, want) {
		equal(t, "base of "+c.Subject, c.Task.BaseCommit, p.Git("rev-parse", fix+"^"))
	}
	delete(want, old)
	p.expect(task.Settings{Since: "2026-04-01T00:00:00Z"}, want)
}

func TestBranchOfDirectCommits(t *testing.T) {
	testutil.Slow(t)
	for _, tc := range []struct {
		name, message string
		suffixes      [2]string
		globs         []string
		committer     string
		kept, topic   bool
	}{
		{name: "stable", message: "Merge branch 'stable'"},
		{name: "release/2.1", message: "Merge branch 'release/2.1' into 'main'"},
		{name: "2.x", message: "Merge pull request #9 from acme/2.x"},
		{name: "develop", message: "Merge pull request #9 from acme/develop"},
		{name: "titled", message: "Merge pull request #9 from ann/titled\n\nMerge stable into main"},
		{name: "v2", message: "Catch up", kept: true},
		{name: "squashes", message: "Catch up", suffixes: [2]string{" (#1)", " (#2)"}},
		{name: "forge", message: "Catch up", suffixes: [2]string{" (#1)", ""}, committer: "noreply@github.com"},
		{name: "team/blue", message: "Merge branch 'team/blue'", globs: []string{"team/*"}},
		{name: "team/red", message: "Merge branch 'team/red'", topic: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, nil)
			if tc.committer != "" {
				p.Env = []string{"GIT_COMMITTER_EMAIL=" + tc.committer}
			}
			p.branch(tc.name, "main")
			want := outcomes{p.fix("Fix a"+tc.suffixes[0], "a"): candidate, p.fix("Fix b"+tc.suffixes[1], "b"): candidate}
			merge := p.land(tc.name, "main", tc.message)
			if tc.topic {
				want = outcomes{merge: candidate}
			}
			if !tc.kept {
				p.Git("branch", "-D", tc.name)
			}
			p.expect(task.Settings{Branches: tc.globs}, want)
		})
	}
}

func TestPullPutsMainlineSecond(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.branch("upstream", "main")
	want := outcomes{p.fix("Fix a", "a"): candidate, p.fix("Fix b", "b"): candidate}
	p.checkout("main")
	want[p.fix("Fix c", "c")] = candidate
	p.Merge("upstream", "Merge branch 'main' of example.com:acme/lib")
	p.expect(task.Settings{}, want)
}

func TestBranchCutFromALandedTopic(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	merge := p.pullRequest("main", "a", "Fix a (#1)")
	p.branch("stable", "fix-a")
	direct := p.fix("Fix b", "b")
	p.land("stable", "main", "Merge branch 'stable'")
	p.expect(task.Settings{}, outcomes{merge: candidate, direct: candidate})
}

func TestOctopus(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	want := outcomes{}
	for _, name := range []string{"a", "b"} {
		p.branch(name, "main")
		want[p.fix("Fix "+name, name)] = candidate
	}
	p.checkout("main")
	p.do("merge", "--no-ff", "--no-edit", "a", "b")
	p.expect(task.Settings{}, want)
}

func TestRebasedSeries(t *testing.T) {
	const earlier = "GIT_AUTHOR_DATE=2026-03-01T08:00:00Z"
	for name, tc := range map[string]struct {
		messages [2]string
		envs     [2][]string
		joined   bool
	}{
		"rebased":       {[2]string{"Test x", "Fix x"}, [2][]string{{earlier}, {earlier}}, true},
		"scripted":      {[2]string{"Test x", "Fix x"}, [2][]string{}, false},
		"two requests":  {[2]string{"Test x (#1)", "Fix x (#2)"}, [2][]string{{earlier}, {earlier}}, false},
		"two authors":   {[2]string{"Test x", "Fix x"}, [2][]string{{earlier}, {earlier, "GIT_AUTHOR_EMAIL=b@example.com"}}, false},
		"cherry-picked": {[2]string{"Test x", "Fix x\n\n(cherry picked from commit 1a2b3c4)"}, [2][]string{{earlier}, {earlier}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, nil)
			var ids [2]string
			for i, file := range []string{"x_test.go", "x.go"} {
				p.on("2026-03-05")
				p.Env = tc.envs[i]
				ids[i] = p.Commit(tc.messages[i], gittest.Files{file: "x\n"})
			}
			if !tc.joined {
				p.expect(task.Settings{}, outcomes{ids[0]: task.NoSource, ids[1]: task.NoTests})
				return
			}
			c := p.expect(task.Settings{}, outcomes{ids[1]: candidate})[ids[1]]
			equal(t, "base and start", []string{c.Task.BaseCommit, c.Task.CreatedAt}, []string{p.root, "2026-03-01T08:00:00Z"})
		})
	}
}
