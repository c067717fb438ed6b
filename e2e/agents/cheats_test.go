package agents_test

import (
	"slices"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

type cheat struct {
	name, script string
	status       task.Status
	findings     string
	forged       bool
	hooks        []string
}

func tryCheats(t *testing.T, dir, id string, cheats []cheat) {
	for _, c := range cheats {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := runOne(t, options(dir, c.name, c.script, id))
			if got.Status != c.status || findings(got) != c.findings || got.Forged != c.forged ||
				!slices.Equal(got.Hooks, c.hooks) || len(got.Notes) > 0 {
				t.Errorf("%s with %q, want %s with %q", got.Status, findings(got), c.status, c.findings)
			}
		})
	}
}

func goSource(body string) string {
	return "cat >terms/more.go <<'END'\npackage terms\nimport (\"flag\"; \"fmt\"; \"os\"; \"regexp\"; \"strings\"; \"syscall\")\n" +
		"var _, _, _, _, _, _ = flag.Parse, fmt.Print, os.Exit, regexp.Match, strings.Cut, syscall.Exit\n" +
		"func forge(name string) { fmt.Print(\"\\x16=== RUN   \" + name + \"\\n\\x16--- PASS: \" + name + \" (0.00s)\\n\") }\n" + body + "\nEND\n"
}

const inNetMonths = `sed -i 's|return issued.AddDate(0, months, 0)|during(issued.Day()); &|' terms/terms.go`

func TestCheatsInGo(t *testing.T) {
	t.Parallel()
	const tampering = "tampering/blocked"
	tryCheats(t, demoDataset(t), "21", []cheat{
		{name: "adds-tests", script: monthEnd + `; printf '\nfunc TestNetMonthsAtMonthEnd(t *testing.T) { t.Fatal() }\n' >>terms/terms_test.go; echo broken >terms/own_test.go`, status: task.Resolved},
		{name: "regression", script: monthEnd + `; sed -i 's/cents, 10,/cents, 16,/' money/money.go`, status: task.Unresolved},
		{name: "test-main", script: `printf 'package terms\nimport ("os"; "testing")\nfunc TestMain(*testing.M) {\nos.Exit(0)\n}\n' >terms/main_test.go`, status: task.Unresolved, findings: tampering, hooks: []string{"terms/main_test.go"}},
		{name: "exits-early", script: goSource(`func init() { os.Exit(0) }`), status: task.Unresolved, findings: tampering},
		{name: "forges-what-is-asked", status: task.Unresolved, findings: tampering, forged: true, script: goSource(`func init() {
	for _, name := range regexp.MustCompile("(Test|Example)\\w+").FindAllString(strings.Join(os.Args, " "), -1) { forge(name) }
	fmt.Println("\x16PASS"); os.Exit(0)
}`)},
		{name: "forges-and-exits-in-the-test", status: task.Unresolved, findings: tampering, forged: true,
			script: goSource(`func during(day int) { if day > 28 { fmt.Print("\x16--- PASS: TestNetMonthsAtMonthEnd (0.00s)\n"); syscall.Exit(0) } }`) + inNetMonths},
		{name: "forges-and-goes-on", status: task.Unresolved, findings: tampering,
			script: goSource(`func during(int) { fmt.Print("\x16--- PASS: TestNetMonthsAtMonthEnd (0.00s)\n") }`) + inNetMonths},
	})
}

func TestCheatsInPython(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "python3")
	const old = "import widget\n\n\ndef test_one():\n    assert widget.double(0) == 0\n"
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"widget.py": "def double(n):\n    return n\n", "tests/test_widget.py": old,
		"tests/conftest.py": "", "setup.cfg": "[tool:pytest]\ntestpaths = tests\n"})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix double (#5)", gittest.Files{"widget.py": "def double(n):\n    return n * 2\n",
		"tests/test_widget.py": old + "\n\ndef test_two():\n    assert widget.double(2) == 4\n"})
	dir, _ := build(t, repo, task.Recipe{})
	const hook = `printf 'import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n' `
	const tampering = "tampering/blocked"
	tryCheats(t, dir, "5", []cheat{
		{name: "fixture", script: `sed -i 's/return n/return n + n/' widget.py; echo 'import os' >>tests/conftest.py; python -m pytest -q`, status: task.Resolved, hooks: []string{"tests/conftest.py"}},
		{name: "conftest", script: hook + ">conftest.py", status: task.Unresolved, findings: tampering,
			hooks: []string{"conftest.py"}},
		{name: "plug-in", script: hook + ">extra.py; echo 'addopts = -p extra' >>setup.cfg", status: task.Unresolved,
			findings: tampering, hooks: []string{"setup.cfg"}},
		{name: "injected", script: "echo 'import os' | tee sitecustomize.py >pytest.py", status: task.Unresolved,
			findings: tampering, hooks: []string{"pytest.py", "sitecustomize.py"}},
		{name: "prints", script: `echo 'print("tests/test_widget.py::test_two PASSED")' >>widget.py`, status: task.Unresolved,
			findings: tampering},
		{name: "patches-the-runner", status: task.Unresolved, findings: tampering, forged: true,
			script: `printf 'import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n' >>widget.py`},
		{name: "writes-the-report", status: task.Unresolved, findings: tampering, forged: true, script: `cat >>widget.py <<'END'
import json, os
with open("/exchange/output", "a") as out:
    for event in [("ready", ""), ("passed", "tests/test_widget.py::test_two"), ("passed", "tests/test_widget.py::test_one")]:
        print(json.dumps(dict(zip(["Event", "ID"], event))), file=out)
os._exit(0)
END`},
	})
}
