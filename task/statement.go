package task

import (
	"slices"
	"strings"
)

// The values of [Task.StatementSource].
const (
	SourceIssue       = "issue"
	SourcePullRequest = "pull_request"
	SourceCommit      = "commit"
	// SourceWriter is a command's output, and SourceManual a person's file.
	SourceWriter = "writer"
	SourceManual = "manual"
)

// In reports whether the task is in a subset. Each is in that of no name.
func (t Task) In(subset string) bool { return subset == "" || slices.Contains(t.Subsets, subset) }

// SetSubset puts the task in a subset, or takes it out.
func (t *Task) SetSubset(name string, in bool) {
	if t.Subsets = without(t.Subsets, name); in {
		t.Subsets = with(t.Subsets, name)
	}
}

// FlagIssueUnverified marks an issue that was updated after work on the fix began,
// in a tracker that does not show whether its text was.
const FlagIssueUnverified = "issue_unverified"

// SetStatement replaces the statement. The task keeps those of its images that
// the new one shows.
func (t *Task) SetStatement(text, source string) {
	t.ProblemStatement = text
	t.StatementSource = source
	t.ImageAssets = slices.DeleteFunc(slices.Clone(t.ImageAssets), func(name string) bool { return !strings.Contains(text, name) })
	t.SetSubset(SubsetMultimodal, len(t.ImageAssets) > 0)
	if source == SourceManual {
		t.Flags = without(t.Flags, FlagIssueAfterFix, FlagIssueEdited, FlagIssueUnverified, FlagImageMissing)
	}
}

// AllFailToPass includes the tests that reviewers have dropped.
func (t Task) AllFailToPass() []string { return with(t.FailToPass, t.DroppedTests...) }

// AddFlag keeps the flags sorted, each once.
func (t *Task) AddFlag(flag string) { t.Flags = with(t.Flags, flag) }

func with(set []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, more))))
}

func without(set []string, gone ...string) []string {
	return slices.DeleteFunc(slices.Clone(set), func(name string) bool { return slices.Contains(gone, name) })
}
