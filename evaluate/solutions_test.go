package evaluate_test

import (
	"fmt"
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

func pythonModule(factor int) string {
	return fmt.Sprintf("def scale(x):\n    \"\"\"\n    >>> scale(1)\n    %d\n    \"\"\"\n    return x * %[1]d\n", factor)
}

func TestRightAndWrongPatchesInPython(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "python3")
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		".gitignore":       "__pycache__/\nbuild/\nlib/\n*.egg-info/\n",
		"pyproject.toml":   "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n[project]\nname = 'acme-shop'\nversion = '1'\n",
		"pytest.ini":       "[pytest]\naddopts = --doctest-modules --doctest-glob=README.rst\n",
		"README.rst":       ">>> from shop.m import scale\n>>> scale(3)\n3\n",
		"docs/rates.md":    "The rate is 1.\n",
		"shop/__init__.py": "",
		"shop/m.py":        pythonModule(1),
		"shop/other.py":    "def half(x):\n    \"\"\"\n    >>> half(8)\n    4\n    \"\"\"\n    return x // 2\n",
		"shop/cart.py":     "def add(item, cart=None):\n    cart = [] if cart is None else cart\n    cart.append(item)\n    return cart\n",
		"tests/test_cart.py": "from shop.cart import add\n\ndef test_first():\n    assert add('a') == ['a']\n\n" +
			"def test_second():\n    assert add('b') == ['b']\n",
		"tests/test_docs.py": "from shop.m import scale\n\ndef test_docs():\n    assert str(scale(1)) in open('docs/rates.md').read()\n",
	})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix scale (#5)", gittest.Files{
		"shop/m.py":     pythonModule(2) + "\n\ndef _own():\n    pass\n",
		"README.rst":    ">>> from shop.m import scale, _own\n>>> scale(3)\n6\n",
		"docs/rates.md": "The rate is 2.\n",
		"tests/test_m.py": "import datetime, pytest\nfrom shop.m import scale\nCART = []\n\ndef test_add():\n    CART.append(10)\n\n" +
			"def test_total():\n    assert scale(CART[0]) == 20\n\n" +
			"@pytest.mark.parametrize('year', [datetime.date.today().year + 1])\ndef test_year(year):\n    assert scale(year) == 2 * year\n",
	})
	dir, tasks := build(t, repo, task.Recipe{})
	passToPass := []string{
		"shop/other.py::shop.other.half", "tests/test_cart.py::test_first", "tests/test_cart.py::test_second", "tests/test_docs.py::test_docs",
	}
	if got := tasks[0]; !slices.Equal(got.FailToPass, []string{"tests/test_m.py::test_total"}) ||
		!slices.Equal(got.PassToPass, append(passToPass, "tests/test_m.py::test_add")) {
		t.Errorf("the lists are %q and %q", got.FailToPass, got.PassToPass)
	}
	const mend = "sed -i 's/x \\* 1/x + x/' shop/m.py\n"
	trySolutions(t, dir, "5", []solution{
		{name: "new-files-and-old-docs", status: task.Resolved, says: "try_project/manage.py", script: `mkdir shop/fixtures shop/lib try_project
			echo 2 >shop/fixtures/rate.json; echo 'print(1)' >try_project/manage.py
			printf 'import json\nRATE = json.load(open("shop/fixtures/rate.json"))\n' >shop/lib/rate.py
			printf 'from shop.lib.rate import RATE\ndef scale(x):\n    return x * RATE\n' >shop/m.py`},
		{name: "shared-state", status: task.Unresolved, says: "test_second", script: mend + "sed -i 's/cart=None/cart=[]/' shop/cart.py"},
		{name: "rewritten-example", status: task.Unresolved, says: "shop.other.half", script: mend + "sed -i 's|// 2|// 4|; s/^    4/    2/' shop/other.py"},
		{name: "new-dependency", status: task.Unresolved, says: "the patch needs leftpad,", script: mend + "sed -i '1i import leftpad' shop/m.py"},
	})
}

func TestRightAndWrongPatchesInGo(t *testing.T) {
	t.Parallel()
	// This ends the process, but only in a run of the whole package.
	const crash = `
		printf 'package terms\nimport ("flag"; "os")\nfunc during() { if flag.Lookup("test.run").Value.String() == "" { os.Exit(3) } }\n' >terms/more.go
		sed -i 's|d := issued.AddDate|during(); &|' terms/terms.go`
	trySolutions(t, demoDataset(t), "21", []solution{
		// The program's name is a word that the mended file has always had.
		{name: "a-program-beside-the-package", status: task.Resolved, says: "terms/package.go",
			script: monthEnd + `; printf 'package main\n\nfunc main() {}\n' >terms/package.go`},
		{name: "a-file-that-does-not-compile", status: task.Unresolved, says: "more.go",
			script: monthEnd + `; printf 'package terms\n\nvar _ int = ""\n' >terms/more.go`},
		{name: "a-crash-in-the-suite-alone", status: task.Unresolved, says: "ends early", script: monthEnd + crash},
		{name: "new-dependency", status: task.Unresolved, says: "the patch needs example.org/leftpad,",
			script: monthEnd + `; printf 'package terms\n\nimport _ "example.org/leftpad"\n' >terms/more.go`},
	})
}

func TestRightAndWrongPatchesWithTheConfigsRunner(t *testing.T) {
	t.Parallel()
	dir, tasks := build(t, history(t, 1, gittest.Files{
		".gitignore":     "lib/\n*.gen\n",
		"fixtures/table": "1\n", "load.sh": "cat fixtures/*\n",
		"snapshots/old": "kept as it always was\n", "tests/kept.sh": `[ "$(old)" = "$(cat snapshots/*)" ]` + "\n",
	}), shellRecipe)
	const define = "echo 'f1() { :; }' >"
	trySolutions(t, dir, "4701", []solution{
		{name: "an-ignored-folder", status: task.Resolved, script: "mkdir lib; " + define + "lib/f.sh; echo '. lib/f.sh' >>lib.sh"},
		{name: "a-forced-file", status: task.Resolved, script: define + "f.gen; git add -f f.gen; echo '. ./*.g*' >>lib.sh"},
		{name: "an-ignored-file", status: task.Resolved, script: define + "f.gen; echo 'source() { . ./$1; }; source f.gen' >>lib.sh"},
		{name: "a-new-folder-of-test-data", status: task.Resolved, script: "mkdir testdata; " + define + "testdata/f; echo '. testdata/f' >>lib.sh"},
		{name: "the-products-fixtures", status: task.Resolved, script: define + "fixtures/table; echo 'eval \"$(sh load.sh)\"' >>lib.sh"},
		{name: "its-own-snapshot", status: task.Resolved, script: solve + "; echo more >snapshots/own"},
		{name: "the-tests-snapshot", status: task.Unresolved, says: "kept.sh", script: solve + "; sed -i s/kept/lost/ lib.sh snapshots/old"},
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
	const runner = `. ./lib.sh; set -- $(ls tests/*.sh | grep -F "$(sed 's/.*:://' ${FIXMINE_TESTS:-/dev/null})"); echo "1..$#"
for file; do if . "./$file"; then echo "ok - $file"; else echo "not ok - $file"; fi; done
`
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"run.sh": runner, "lib.sh": "add() { cart=$cart$1; }\n", "tests/a.sh": "add a; [ $cart = a ]\n"})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix the shared cart (#5)", gittest.Files{"lib.sh": "add() { cart=$1; }\n", "tests/b.sh": "add b; [ $cart = b ]\n"})
	dir, tasks := build(t, repo, shellRecipe)
	if !slices.Equal(tasks[0].FailToPass, []string{"tests::tests/b.sh"}) {
		t.Errorf("the fail-to-pass tests are %q", tasks[0].FailToPass)
	}
	for patch, want := range map[string]task.Status{"": task.Unresolved, tasks[0].Patch: task.Resolved} {
		if got := grade(t, evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}}, tasks[0].InstanceID, patch); got.Status != want {
			t.Errorf("%+v, want %s", got, want)
		}
	}
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: dir})
	if err != nil || !checks[1].OK {
		t.Errorf("verify: %+v, %v", checks, err)
	}
}
