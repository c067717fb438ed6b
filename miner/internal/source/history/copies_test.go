package history_test

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

// backported lands a fix on stable on one day and on main on another, at other
// line numbers and with another changelog.
func backported(t *testing.T, first, second, message string) (p *project, original, backport string) {
	const body = "a\nb\nc\nd\n"
	p = newProject(t, gittest.Files{"x.go": body})
	p.Commit("Add a heading", gittest.Files{"x.go": "heading\n" + body})
	p.branch("stable", p.root)
	p.on(first)
	original = p.Commit("Fix x (#1)", gittest.Files{"x.go": body + "fix\n", "x_test.go": "test\n"})
	p.checkout("main")
	p.on(second)
	backport = p.Commit(message, gittest.Files{"x.go": "heading\n" + body + "fix\n", "x_test.go": "test\n", "CHANGES.md": "x\n"})
	p.Merge("stable", "Merge branch 'stable'")
	return p, original, backport
}

func TestEarliestCopyIsTheTask(t *testing.T) {
	t.Parallel()
	p, original, backport := backported(t, "2026-04-02", "2026-05-02", "Mend x")
	p.expect(task.Settings{Since: "2026-04-01T00:00:00Z"}, outcomes{original: candidate, backport: task.Duplicate})
	p.expect(task.Settings{Since: "2026-04-01T00:00:00Z", Until: "2026-04-30T00:00:00Z"}, outcomes{original: candidate})
	p.expect(task.Settings{Since: "2026-05-01T00:00:00Z"}, outcomes{backport: task.Duplicate})
}

func TestBackportOfAnOldFix(t *testing.T) {
	for _, message := range []string{"Fix x (#1)", "Fix x (#2)", "Backport #1"} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			p, _, backport := backported(t, "2024-06-01", "2026-05-02", message)
			c := p.expect(task.Settings{Since: "2026-05-01T00:00:00Z"}, outcomes{backport: task.Duplicate})[backport]
			if c.Task.InstanceID == "acme__lib-1" {
				t.Error("the copy took the id of its original")
			}
		})
	}
}

func TestOneTopicMergedTwice(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.branch("stable", "main")
	first := p.pullRequest("stable", "x", "Merge branch 'fix-x' into stable")
	second := p.land("fix-x", "main", "Merge branch 'fix-x'")
	p.Merge("stable", "Merge branch 'stable'")
	p.expect(task.Settings{}, outcomes{first: candidate, second: task.Duplicate})
}

func TestRevertAndReland(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	first := p.fix("Fix x", "x")
	revert := p.do("revert", "--no-edit", first)
	again := p.do("cherry-pick", first)
	got := p.expect(task.Settings{}, outcomes{first: candidate, revert: task.NoTests, again: candidate})
	equal(t, "flags", [][]string{got[first].Task.Flags, got[again].Task.Flags}, [][]string{{task.FlagReverted}, nil})
}

func TestRevertAfterTheWindow(t *testing.T) {
	for name, tc := range map[string]struct {
		day     string
		message func(merge string) string
	}{
		"hash":    {"2027-06-01", func(merge string) string { return "Back out\n\nThis reverts commit " + merge + "." }},
		"number":  {"2027-06-01", func(string) string { return "Back out\n\nReverts acme/lib#7" }},
		"title":   {"2027-06-01", func(string) string { return `Revert "Keep order (#7)" (#8)` }},
		"content": {"2026-04-20", func(string) string { return "Back out" }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, nil)
			merge := p.pullRequest("main", "x", "Keep order (#7)")
			kept := p.fix("Fix y", "y")
			p.on(tc.day)
			p.Git("rm", "--quiet", "x.go")
			p.Commit(tc.message(merge), nil)
			got := p.expect(task.Settings{Until: "2026-03-31T00:00:00Z"}, outcomes{merge: candidate, kept: candidate})
			equal(t, "flags", [][]string{got[merge].Task.Flags, got[kept].Task.Flags}, [][]string{{task.FlagReverted}, nil})
		})
	}
}

func TestABackportThatHadToDiffer(t *testing.T) {
	testutil.Slow(t)
	t.Parallel()
	for message, want := range map[string]task.Reason{
		"Fix x (#1) (#2)": task.Duplicate, "[PR #1/abcdef12 backport][2.x] Fix x (#2)": task.Duplicate, "Backport #1 to stable": task.Duplicate,
		"Mend x\n\n(cherry picked from commit HASH)": task.Duplicate, "[2.x] Fix x (#2)": task.Duplicate, "Mend x, like #1": candidate,
	} {
		p := newProject(t, nil)
		original := p.fix("Fix x (#1)", "x")
		p.branch("stable", p.root)
		backport := p.Commit(strings.Replace(message, "HASH", original, 1), gittest.Files{"x.go": "older\n", "old_test.go": "older\n"})
		p.checkout("main")
		p.do("merge", "--quiet", "--strategy=ours", "--message=Merge branch 'stable'", "stable")
		p.expect(task.Settings{}, outcomes{original: candidate, backport: want})
	}
}
