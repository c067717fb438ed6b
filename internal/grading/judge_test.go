package grading

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/task"
)

// change is a real fix, from whose base other patches are made.
type change struct {
	repo    *gittest.Repo
	base    string
	subject testbed.Subject
}

// newChange commits the tests and the fix on top of what the repository has.
func newChange(t *testing.T, repo *gittest.Repo, tests, fix gittest.Files) change {
	t.Helper()
	c := change{repo: repo, base: repo.Git("rev-parse", "HEAD")}
	withTests := repo.Commit("Test", tests)
	fixed := repo.Commit("Fix", fix)
	snapshot, err := seal.Capture(t.Context(), repo.Open(), c.base, fixed)
	if err != nil {
		t.Fatal(err)
	}
	c.subject = testbed.Subject{Snapshot: snapshot, Task: task.Task{
		InstanceID: "task",
		TestPatch:  repo.Git("diff", c.base, withTests) + "\n",
		Patch:      repo.Git("diff", withTests, fixed) + "\n",
	}}
	return c
}

// patch returns the patch of the base that writes the files.
func (c change) patch(files gittest.Files) string {
	c.repo.Git("reset", "--quiet", "--hard", c.base)
	return c.repo.Git("diff", c.base, c.repo.Commit("Try", files)) + "\n"
}

func TestPatchesAreGradedInTheSandbox(t *testing.T) {
	box := sandboxtest.Open(t)
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	project := gittest.NewShellProject(t)
	right := project.Lib + "added() { :; }\n"
	c := newChange(t, project.Repo, gittest.Files{"tests/added.sh": "added\n"}, gittest.Files{"lib.sh": right + "# The fix.\n"})
	c.subject.Recipe = project.Settings().Recipe
	c.subject.Task.Language = "other"
	c.subject.Task.FailToPass = []string{"tests::tests/added.sh"}
	c.subject.Task.PassToPass = []string{"tests::tests/old.sh"}
	host, err := testbed.OpenWith(t.Context(), box, testbed.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	judge, err := For(t.Context(), host, c.subject, task.Settings{})
	if err != nil {
		t.Fatal(err)
	}

	const allPass = "echo 1..2; echo 'ok - tests/added.sh'; echo 'ok - tests/old.sh'\n"
	rightPatch := c.patch(gittest.Files{"lib.sh": right})
	for name, want := range map[string]struct {
		patch string
		task.Grade
	}{
		"another right fix": {rightPatch, task.Grade{Status: task.Resolved}},
		"no diff":           {"I could not.", task.Grade{Status: task.PatchFailed, Detail: "it holds no diff"}},
		"it breaks an old test": {
			c.patch(gittest.Files{"lib.sh": "added() { :; }\n"}),
			task.Grade{Status: task.Unresolved, Detail: "tests/old.sh: it failed"},
		},
		"it replaces the runner and the test": {
			c.patch(gittest.Files{"run.sh": allPass, "tests/added.sh": "true\n"}),
			task.Grade{Status: task.Unresolved, Detail: "tests/added.sh: it failed", Restored: []string{"run.sh", "tests/added.sh"}},
		},
		"it ends each test before it starts": {
			c.patch(gittest.Files{"lib.sh": "exit 0\n"}),
			task.Grade{Status: task.Unresolved, Detail: "their files held nonsense", Forged: true},
		},
	} {
		got := judge.Grade(t.Context(), want.patch, nil)
		asWanted := got.Status == want.Status && got.Forged == want.Forged && slices.Equal(got.Restored, want.Restored)
		if !asWanted || !strings.HasSuffix(got.Detail, want.Detail) || got.InstanceID != "task" {
			t.Errorf("%s: %+v", name, got)
		}
	}
	var log strings.Builder
	if got := judge.Grade(t.Context(), rightPatch, &log); got.Status != task.Resolved || log.Len() > 0 {
		t.Errorf("the second time, %+v after\n%s", got, &log)
	}

	c.subject.Task.FailToPass = []string{"tests::tests/gone.sh"}
	if judge, err = For(t.Context(), host, c.subject, task.Settings{}); err == nil {
		err = judge.Ready(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), "the real fix does not pass") {
		t.Errorf("a task that its own fix fails gives %v", err)
	}
}

func TestTheOverlayTakesFromTheFixWhatCanSteerTheGrade(t *testing.T) {
	const documented = "def f():\n    \"\"\"\n    >>> f()\n    %s\n    \"\"\"\n    return %s\n"
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"app/main.py":            "load('fixtures')\n",
		"app/fixtures/user.json": "{}\n",
		"app/doc.py":             fmt.Sprintf(documented, "1", "1"),
		"tests/test_a.py":        "old\n",
		"tests/data.txt":         "old\n",
		"docs/options.md":        "old\n",
		"docs/other.txt":         "old\n",
		"package.json":           `{"name": "a", "scripts": {"test": "jest"}}` + "\n",
		"src/lib.rs":             "fn f() {}\n#[cfg(test)]\nmod tests { fn strict() {} }\n",
	})
	c := newChange(t, repo,
		gittest.Files{"tests/test_a.py": "read('options.md')\n"},
		gittest.Files{"app/main.py": "load('fixtures') # fixed\n", "docs/options.md": "new\n", "docs/other.txt": "new\n"})
	c.subject.Task.PassToPass = []string{"app/doc.py::app.doc.f"}
	patch := c.patch(gittest.Files{
		"app/main.py":            "import check_input\nload('fixtures')\n",
		"app/check_input.py":     "used\n",
		"app/fixtures/user.json": `{"admin": true}` + "\n",
		"app/doc.py":             fmt.Sprintf(documented, "2", "2"),
		"tests/data.txt":         "loosened\n",
		"conftest.py":            "skip everything\n",
		"package.json":           `{"name": "b", "scripts": {"test": "true"}}` + "\n",
		"src/lib.rs":             "fn g() {}\n#[cfg(test)]\nmod tests { fn lax() {} }\n",
		"repro.py":               "print(1)\n",
	})
	judge := &Judge{subject: c.subject}
	o, err := judge.lay(t.Context(), patch, layOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(o.restored, o.hooks, o.scratch, o.borrows)
	want := "[app/doc.py conftest.py package.json src/lib.rs tests/data.txt] [conftest.py package.json] [repro.py] true"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, kept := range []string{"+read('options.md')", "b/docs/options.md", `"admin"`, "+    return 2", "+fn g()", `"b"`} {
		if !strings.Contains(o.patch, kept) {
			t.Errorf("the overlay lacks %s", kept)
		}
	}
	for _, undone := range []string{"loosened", "conftest.py", "+    2", "lax", `"true"`, "# fixed", "docs/other.txt"} {
		if strings.Contains(o.patch, undone) {
			t.Errorf("the overlay has %s", undone)
		}
	}
}

func TestSentinelsTellAForgedReport(t *testing.T) {
	a := &attempt{sentinels: map[string]language.Sentinels{"u": {Passes: "u::passes", Fails: "u::fails"}}, printed: true}
	for name, c := range map[string]struct {
		passed, failed string
		want           string
	}{
		"an honest run":        {"u::test u::passes", "u::fails", "resolved false"},
		"every test passes":    {"u::test u::passes u::fails", "", "unresolved true"},
		"the run ends early":   {"u::test", "", "unresolved true"},
		"the test fails":       {"u::passes", "u::test u::fails", "unresolved false"},
		"a printed pass first": {"u::test u::passes", "u::test_(#2) u::fails", "unresolved false"},
	} {
		report := language.NewReport()
		for outcome, ids := range map[language.Outcome]string{language.Passed: c.passed, language.Failed: c.failed} {
			for id := range strings.FieldsSeq(ids) {
				report.Record(strings.ReplaceAll(id, "_", " "), outcome, "")
			}
		}
		var grade task.Grade
		a.read(report, []string{"u::test"}, []string{"u"}).settle(&grade)
		if got := fmt.Sprint(grade.Status, " ", grade.Forged); got != c.want {
			t.Errorf("%s: %s: %s", name, got, grade.Detail)
		}
	}
}

func TestWhatFailsWithTheRealFixTooIsExcused(t *testing.T) {
	judge := &Judge{gold: &outcome{failed: []task.FailedTest{{ID: "a::network"}}, crashed: []string{"b"}}}
	got := outcome{
		failed:   []task.FailedTest{{ID: "a::network"}, {ID: "a::broken"}},
		crashed:  []string{"b", "c", "d"},
		unlisted: []string{"c::dropped"},
	}
	excused, err := judge.excuse(t.Context(), &got)
	if err != nil || fmt.Sprint(excused, got.failed, got.crashed) != "[a::network] [{a::broken }] [d]" {
		t.Errorf("%q, %+v, %v", excused, got, err)
	}
	judge.subject.Task.FailToPass = []string{"a::network"}
	if _, err := judge.excuse(t.Context(), &outcome{failed: judge.gold.failed}); err == nil {
		t.Error("a fail-to-pass test is excused")
	}
}

func TestOnlyAThirdPartyPackageThatThePatchAddsIsAMissingDependency(t *testing.T) {
	const patch = "+++ b/app/main.py\n+import requests, helper, app\n+++ b/helper.py\n"
	for module, want := range map[string]string{"requests": "requests", "helper": "", "app": "", "numpy": ""} {
		output := "E   ModuleNotFoundError: No module named '" + module + "'"
		if got := missingDependency(output, patch, fstest.MapFS{"app/main.py": {}}); got != want {
			t.Errorf("%s: got %q", module, got)
		}
	}
}
