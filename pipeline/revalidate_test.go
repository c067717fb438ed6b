package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/task"
)

func TestANewVerdictKeepsWhatWasDecided(t *testing.T) {
	stored := task.Task{FailToPass: []string{"a"}, DroppedTests: []string{"b"}, TestedHunks: "1/2", Flags: []string{task.FlagWeakTests}}
	for failToPass, want := range map[string]string{
		"a b":   "true [a] [b] 1/2 [weak_tests]",
		"a":     "true [a] [] 1/2 [weak_tests]",
		"a b c": "true [a c] [b]  []",
		"a b#2": "false [a] [b] 1/2 [weak_tests]", // The dropped test may have a new id.
		"b":     "false [a] [b] 1/2 [weak_tests]",
	} {
		next, ok := withVerdict(stored, task.Verdict{FailToPass: strings.Fields(failToPass)})
		if got := fmt.Sprintf("%v %v %v %s %v", ok, next.FailToPass, next.DroppedTests, next.TestedHunks, next.Flags); got != want {
			t.Errorf("with %s: got %s, want %s", failToPass, got, want)
		}
	}
}

func TestTheLatestTaskOfEachLanguageGivesItsVersion(t *testing.T) {
	p, err := readPast(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, environment := range []task.Environment{
		{Language: "go+python", ToolchainVersion: "1.25.1+3.11.2"},
		{Language: "python", ToolchainVersion: "3.12.4"},
	} {
		p.add(task.Verdict{Environment: environment}.Complete(task.Task{Repo: "acme/lib", FixCommit: fmt.Sprint(i)}), true)
	}
	if got := fmt.Sprint(p.versions); got != "map[acme/lib:map[go:1.25.1 python:3.12.4]]" {
		t.Error(got)
	}
}
