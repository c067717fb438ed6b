package pipeline

import (
	"fmt"
	"testing"

	"github.com/fixmine/fixmine/task"
)

func TestTheLatestTaskOfEachLanguageGivesItsVersion(t *testing.T) {
	p, err := readPast(&directory{path: t.TempDir()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, environment := range []task.Environment{
		{Language: "go+python", ToolchainVersion: "1.25.1+3.11.2"},
		{Language: "python", ToolchainVersion: "3.12.4"},
	} {
		p.add(task.Verdict{Environment: environment}.Complete(task.Task{Repo: "acme/lib", FixCommit: fmt.Sprint(i)}), nil, true)
	}
	if got := fmt.Sprint(p.versions); got != "map[acme/lib:map[go:1.25.1 python:3.12.4]]" {
		t.Error(got)
	}
}
