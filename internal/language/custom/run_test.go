package custom

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	lt "github.com/fixmine/fixmine/internal/testutil/languagetest"
	"github.com/fixmine/fixmine/task"
)

func planOf(t *testing.T, project language.Project) language.Plan {
	t.Helper()
	plan, err := Language{}.Plan(t.Context(), project)
	lt.Equal(t, err, nil)
	return plan
}

func reporting(report string) language.Project {
	project := lt.Project("-- deps.lock --\n1", "-- deps.lock --\n2", nil)
	project.Recipe = task.Recipe{Install: []string{"make deps"}, Manifests: []string{"*.lock"}, Test: "make check", Report: report}
	return project
}

func TestPlanAndInstall(t *testing.T) {
	_, err := Language{}.Plan(t.Context(), reporting(""))
	lt.Contains(t, err, "set `test` and `report`")

	plan := planOf(t, reporting("stdout"))
	lt.Equal(t, plan.Facts().ChangesDependencies, true)
	shell := &lt.Shell{}
	installed, _, err := lt.Install(t, plan, shell, "")
	lt.Equal(t, err, nil)
	lt.Equal(t, installed.Commands, []string{"make deps"})
	lt.Equal(t, shell.Titles(), []string{"make deps", "make deps"})
}

func TestPrintedReports(t *testing.T) {
	for _, c := range []struct {
		reply lt.Reply
		want  []string
	}{
		{lt.Reply{Output: "1..2\nok 1 a\nnot ok 2 b\n"}, []string{"failed tests::b", "passed tests::a"}},
		{lt.Reply{Output: "1..2\nok 1 a\n", Failure: "killed"}, []string{"crashed .", "passed tests::a"}},
		{lt.Reply{Output: "\ufeff <testsuite name='n::S'><testcase name='a'/></testsuite>"}, []string{"passed n.S::a"}},
		{lt.Reply{Output: "cc: error", Failure: "cc: error"}, []string{"broken .: cc: error", "crashed ."}},
		{lt.Reply{}, []string{"broken .: the test command left no report", "crashed ."}},
	} {
		got, _ := lt.Run(t, planOf(t, reporting("stdout")), language.Selection{}, c.reply)
		lt.Equal(t, got, c.want)
	}
}

func TestTheCommandIsToldWhatIsChosen(t *testing.T) {
	selection := language.Selection{Tests: []string{"tests::a (#2)"}}
	got, shell := lt.Run(t, planOf(t, reporting("stdout")), selection, lt.Reply{Output: "1..3\nnot ok 1 a\nok 2 a\nok 3 b\n"})
	lt.Equal(t, got, []string{"passed tests::a (#2)"})
	lt.Equal(t, shell.Commands[0].Env, []string{"FIXMINE_TESTS=/exchange/tests"})
	lt.Equal(t, shell.Commands[0].Inputs["tests"], "tests::a\ntests::a (#2)\n")
}

func TestATestKeepsItsNumberWhenAnEarlierProgramCrashes(t *testing.T) {
	const report = "<testsuite name='S'><testcase name='a'/></testsuite>\n"
	const first = "-- out/1.xml --\n" + report
	const second = "-- out/2.xml --\n" + report
	const other = "-- out/deep/3.xml --\n" + report
	plan := planOf(t, reporting("out/*.xml"))
	got, _ := lt.Run(t, plan, language.Selection{}, lt.Reply{Output: lt.Tar(t, first+second+other)})
	lt.Equal(t, got, []string{"passed S::a", "passed S::a (#2)"})
	got, _ = lt.Run(t, plan, language.Selection{}, lt.Reply{Output: lt.Tar(t, second), Failure: "Segmentation fault"})
	lt.Equal(t, got, []string{"crashed S", "passed S::a (#2)"})
}

func TestAReportThatIsTooDeepEndsTheRun(t *testing.T) {
	for _, report := range []string{strings.Repeat("<testsuite>", 11), strings.Repeat(" ", 44) + "ok 1 a\n"} {
		shell := &lt.Shell{Replies: []lt.Reply{{Output: report}}}
		_, err := planOf(t, reporting("stdout")).Test(t.Context(), shell, language.Selection{})
		lt.Contains(t, err, "nested more than 10 deep")
	}
}
