package gittest

import (
	"testing"
	"time"

	"github.com/fixmine/fixmine/task"
)

// ShellConfig is the config file that a [ShellProject] needs.
const ShellConfig = "test: sh run.sh\nreport: stdout\n"

// ShellRunner prints TAP. Each file in tests/ is one test, with the id "tests::tests/NAME.sh".
const ShellRunner = `set -- tests/*.sh
echo "1..$#"
for file; do
	if (. ./lib.sh; . "./$file"); then echo "ok - $file"; else echo "not ok - $file"; fi
done
`

// ShellProject is a library of shell functions in lib.sh, with a test runner in shell. It needs no
// toolchain, so a test can take it through the whole pipeline in a fraction of a second.
type ShellProject struct {
	*Repo
	// Lib is the current text of lib.sh.
	Lib string
}

// NewShellProject makes the first commit, which has one passing test, tests/old.sh.
func NewShellProject(t testing.TB) *ShellProject {
	t.Helper()
	return NewShellProjectWith(t, Files{"run.sh": ShellRunner, "lib.sh": "old() { true; }\n", "tests/old.sh": "old\n"})
}

// NewShellProjectWith makes the first commit of other files.
func NewShellProjectWith(t testing.TB, files Files) *ShellProject {
	t.Helper()
	p := &ShellProject{Repo: New(t), Lib: files["lib.sh"]}
	p.Commit("Start", files)
	return p
}

// Fix adds a function of that name and a test that calls it, which makes a task. It returns the commit's id.
func (p *ShellProject) Fix(name string) string {
	p.t.Helper()
	return p.FixWithTest(name, name+"\n")
}

// FixWithTest adds a function and the given test, 20 days after the last commit.
func (p *ShellProject) FixWithTest(name, test string) string {
	p.t.Helper()
	p.Now = p.Now.Add(20 * 24 * time.Hour)
	p.Lib += name + "() { true; }\n"
	return p.Commit("Fix "+name, Files{"lib.sh": p.Lib, "tests/" + name + ".sh": test})
}

// Settings mine every commit but the first, under the name acme/lib.
func (p *ShellProject) Settings() task.Settings {
	return task.Settings{
		Repo:   "acme/lib",
		Since:  "2026-03-02",
		Recipe: task.Recipe{Test: "sh run.sh", Report: "stdout"},
	}
}
