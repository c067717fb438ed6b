package task

import (
	"fmt"
	"slices"
	"testing"
)

func TestEvidenceAndFlagsStayInStep(t *testing.T) {
	var row Task
	row.SetEvidence([]Evidence{{Flag: FlagWeakTests, Why: "w"}, {Flag: FlagRetired, Why: "r"}})
	if got := fmt.Sprint(row.Flags, row.ReadEvidence()[0].Why); got != "[retired weak_tests]r" {
		t.Error(got)
	}
	row.Unflag(FlagRetired, FlagWeakTests)
	if row.Has(FlagRetired) || len(row.Flags) > 0 || row.Evidence != "[]" {
		t.Errorf("left are %v and %s", row.Flags, row.Evidence)
	}
}

func TestANewStatementKeepsOnlyTheImagesThatItShows(t *testing.T) {
	mined := Task{
		ImageAssets: []string{"a.png", "b.png"}, Subsets: []string{SubsetMultimodal},
		Flags: []string{FlagIssueEdited, FlagReverted},
	}
	for _, c := range []struct{ text, source, want string }{
		{"See b.png", SourceWriter, "[b.png] true [issue_edited reverted]"},
		{"No picture", SourceManual, "[] false [reverted]"},
	} {
		row := mined
		row.SetStatement(c.text, c.source)
		if got := fmt.Sprint(row.ImageAssets, row.In(SubsetMultimodal), row.Flags); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
	if mined.ImageAssets[0] != "a.png" || mined.Flags[0] != FlagIssueEdited {
		t.Errorf("a copy has changed the original: %+v", mined)
	}
}

func TestEachReasonHasAMeaning(t *testing.T) {
	var retried []Reason
	for _, reason := range Reasons() {
		if reason.Meaning() == "" {
			t.Errorf("%s has none", reason)
		}
		if reason.Retried() {
			retried = append(retried, reason)
		}
	}
	if len(Reasons()) != len(meanings) || !slices.Equal(retried, []Reason{SetupFailed, Timeout, InfraError, NotTried}) {
		t.Errorf("of %v, %v are retried", Reasons(), retried)
	}
}

func TestAVerdictCompletesATask(t *testing.T) {
	environment := Environment{Language: "go+python+custom", ToolchainVersion: "1.25.1+3.11.2"}
	verdict := Verdict{FailToPass: []string{"b"}, Flags: []string{FlagChangesDependencies}, Environment: environment}
	row := verdict.Complete(Task{Flags: []string{FlagReverted}, DroppedTests: []string{"a"}})
	got := fmt.Sprint(row.AllFailToPass(), row.Flags, environment.Versions())
	if got != "[a b] [changes_dependencies reverted] map[go:1.25.1 python:3.11.2]" || row.Language != environment.Language {
		t.Error(got, row.Language)
	}
}
