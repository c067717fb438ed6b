package fairness

import (
	"testing"

	"github.com/fixmine/fixmine/task"
)

func TestAnIssueThatWasEditedAfterTheFixIsNotFair(t *testing.T) {
	edited := task.Task{StatementSource: task.SourceIssue, Flags: []string{task.FlagIssueEdited}}
	if IsFair(edited, false) {
		t.Error("it is fair as it was mined")
	}
	if !IsFair(edited, true) {
		t.Error("it is not fair though a reviewer has read and accepted it")
	}
}
