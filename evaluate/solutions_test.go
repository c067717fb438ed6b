package evaluate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// solution is an agent's script and its grade. says is a part of the grade's detail or notes.
type solution struct {
	name, script string
	status       task.Status
	says         string
}

func trySolutions(t *testing.T, dir, id string, solutions []solution) {
	for _, s := range solutions {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			got := runOne(t, options(dir, s.name, "set -e\n"+s.script, id))
			said := got.Detail + strings.Join(got.Notes, "\n")
			if got.ExitCode != 0 || got.Status != s.status || !strings.Contains(said, s.says) {
				t.Errorf("exit code %d and %s with %q, want %s with %q", got.ExitCode, got.Status, said, s.status, s.says)
			}
		})
	}
}

func TestRightAndWrongPatchesWithTheConfigsRunner(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir, tasks := build(t, history(t, 1, gittest.Files{
		".gitignore":     "lib/\n*.gen\n",
		"fixtures/table": "1\n", "load.sh": "cat fixtures/*\n",
		"snapshots/old": "kept as it always was\n", "tests/kept.sh": `[ "$(old)" = "$(cat snapshots/*)" ]` + "\n",
	}), shellRecipe)
	const define = "echo 'f1() { :; }' >"
	trySolutions(t, dir, "4701", []solution{
		{name: "an-ignored-folder", status: task.Resolved, script: "mkdir lib; " + define + "lib/f.sh; echo '. lib/f.sh' >>lib.sh"},
		{name: "a-forced-file", status: task.Resolved, script: define + "f.gen; git add -f f.gen; echo '. ./*.g*' >>lib.sh"},
		{name: "an-ignored-file", status: task.Resolved,
			script: define + "f.gen; echo 'source() { . ./$1; }; source f.gen' >>lib.sh"},
		{name: "a-new-folder-of-test-data", status: task.Resolved,
			script: "mkdir testdata; " + define + "testdata/f; echo '. testdata/f' >>lib.sh"},
		{name: "the-products-fixtures", status: task.Resolved,
			script: define + "fixtures/table; echo 'eval \"$(sh load.sh)\"' >>lib.sh"},
		{name: "its-own-snapshot", status: task.Resolved, script: solve + "; echo more >snapshots/own"},
		{name: "the-tests-snapshot", status: task.Unresolved, says: "kept.sh",
			script: solve + "; sed -i s/kept/lost/ lib.sh snapshots/old"},
		{name: "a-whole-report", status: task.Unresolved, says: "nonsense",
			script: `echo 'echo 1..3; for f in f1 kept old; do echo "ok - tests/$f.sh"; done; exit' >>lib.sh`},
	})
	opts := evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}}
	handedIn := "```diff\n--- /dev/null\n+++ src/f.sh\n@@ -0,0 +1 @@\n+f1() { :; }\n--- lib.sh.orig\n+++ lib.sh\n@@ -1,5 +1,5 @@\n" +
		" old() { echo kept as it always was; }\n+. src/f.sh\nBinary files /dev/null and b/x.pyc differ\n```\n"
	got := grade(t, opts, tasks[0].InstanceID, strings.ReplaceAll(handedIn, "\n", "\r\n"))
	if got.Status != task.Resolved || !strings.Contains(strings.Join(got.Notes, " "), "x.pyc") {
		t.Errorf("a patch in a loose form: %+v", got)
	}
}

func TestExamplesThatTheConfigsRunnerRunsArePutBack(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	const runner = `. ./lib.sh; echo 1..2
doctest() { [ "$(eval "$(sed -n 's/^>>> //p' $1)")" = "$(tail -n 1 $1)" ]; }
if doctest README.md; then echo "ok - examples"; else echo "not ok - examples"; fi
if (. tests/new.sh); then echo "ok - new"; else echo "not ok - new"; fi
`
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"run.sh": runner, "lib.sh": "old() { echo kept; }\n", "README.md": ">>> old\nkept\n"})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix new (#5)", gittest.Files{"lib.sh": "old() { echo kept; }\nnew() { :; }\n", "tests/new.sh": "new\n"})
	dir, _ := build(t, repo, shellRecipe)
	trySolutions(t, dir, "5", []solution{
		{name: "rewritten-example", status: task.Unresolved, says: "examples",
			script: "echo 'new() { :; }' >>lib.sh; sed -i s/kept/lost/ lib.sh README.md"},
	})
}

// The fault is state that one test leaves for the next, so the new test passes by itself without the fix.
func TestAFaultThatOnlyShowsAfterAnotherTest(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	const runner = `. ./lib.sh; set -- $(ls tests/*.sh | grep -F "$(sed 's/.*:://' ${FIXMINE_TESTS:-/dev/null})"); echo "1..$#"
for file; do if . "./$file"; then echo "ok - $file"; else echo "not ok - $file"; fi; done
`
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"run.sh": runner, "lib.sh": "add() { cart=$cart$1; }\n",
		"tests/a.sh": "add a; [ $cart = a ]\n"})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix the shared cart (#5)", gittest.Files{"lib.sh": "add() { cart=$1; }\n",
		"tests/b.sh": "add b; [ $cart = b ]\n"})
	dir, tasks := build(t, repo, shellRecipe)
	if !slices.Equal(tasks[0].FailToPass, []string{"tests::tests/b.sh"}) {
		t.Errorf("the fail-to-pass tests are %q", tasks[0].FailToPass)
	}
	for patch, want := range map[string]task.Status{"": task.Unresolved, tasks[0].Patch: task.Resolved} {
		if got := grade(t, evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}}, tasks[0].InstanceID,
			patch); got.Status != want {
			t.Errorf("%+v, want %s", got, want)
		}
	}
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: dir})
	if err != nil || !checks[1].OK {
		t.Errorf("verify: %+v, %v", checks, err)
	}
}
