// Package task holds the records that fixmine's stages hand on: a [Change]
// from the miner, a [Verdict] from validation, and the [Task] that a dataset
// stores. It does no I/O and imports no other package of fixmine.
package task

import "cmp"

// Task is one row of a dataset. The JSON names are the column names.
// Times are RFC 3339 in UTC.
type Task struct {
	Repo       string `json:"repo"`
	InstanceID string `json:"instance_id"`
	BaseCommit string `json:"base_commit"`
	// Patch and TestPatch each apply to the base. Together, in either order,
	// they give the tree of FixCommit. Both are valid UTF-8. Where Rust's tests share a file with
	// source, TestPatch goes first, and the tests of a module that the fix brings are in neither.
	Patch            string `json:"patch"`
	TestPatch        string `json:"test_patch"`
	ProblemStatement string `json:"problem_statement"`
	HintsText        string `json:"hints_text"`
	// CreatedAt is the earliest known trace of the fix.
	CreatedAt string `json:"created_at"`
	// Version is the latest release tagged at or before the base, or empty.
	Version                string   `json:"version"`
	EnvironmentSetupCommit string   `json:"environment_setup_commit"`
	FailToPass             []string `json:"FAIL_TO_PASS"`
	PassToPass             []string `json:"PASS_TO_PASS"`
	FixCommit              string   `json:"fix_commit"`
	LandedAt               string   `json:"landed_at"`
	// SealedCommit is the only commit of the repository that an agent gets.
	SealedCommit string `json:"sealed_commit"`
	Kind         string `json:"kind"`
	// License is an SPDX id, or empty where it is not known.
	License  string `json:"license"`
	Language string `json:"language"`
	// Environment is an [Environment] as JSON.
	Environment     string   `json:"environment"`
	StatementSource string   `json:"statement_source"`
	IssueURLs       []string `json:"issue_urls"`
	Interface       string   `json:"interface"`
	Flags           []string `json:"flags"`
	Subsets         []string `json:"subsets"`
	Difficulty      string   `json:"difficulty"`
	// ImageAssets are the files of the dataset that the statement shows.
	ImageAssets []string `json:"image_assets"`
	// Evidence is a list of [Evidence] as JSON.
	Evidence string `json:"evidence"`
	// TestedHunks is as in "3/5": how many of the fix's hunks a listed test notices. It is empty until the task is vetted.
	TestedHunks string `json:"tested_hunks"`
	// DroppedTests are those that reviewers have taken out of FailToPass.
	DroppedTests []string `json:"dropped_tests"`
}

// Compare orders tasks as a dataset does: by landing time, and then by id.
func Compare(a, b Task) int {
	return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
}

// The values of [Task.Kind].
const (
	KindFix     = "fix"
	KindFeature = "feature"
	KindOther   = "other"
)

// The values of [Task.Flags].
const (
	// FlagChangesDependencies marks a fix that adds, removes or upgrades a dependency.
	FlagChangesDependencies = "changes_dependencies"
	// FlagDateUnverified marks a squash, which hides how old its work is.
	FlagDateUnverified = "date_unverified"
	// FlagImageMissing marks a statement that shows an image which the dataset lacks.
	FlagImageMissing = "image_missing"
	// FlagIssueAfterFix marks an issue that was opened after work on the fix began.
	FlagIssueAfterFix = "issue_after_fix"
	// FlagIssueEdited marks an issue that was edited after work on the fix began,
	// and whose earlier text cannot be had.
	FlagIssueEdited = "issue_edited"
	// FlagReverted marks a fix that a later commit undid.
	FlagReverted = "reverted"
	// FlagRetired marks a task that no longer holds. It is not run, graded, converted or published.
	FlagRetired = "retired"
	// FlagRejected marks a task that a reviewer has rejected. It is left out as a retired one is.
	FlagRejected = "rejected"

	// FlagUnstatedName marks tests that use a name which only the fix has.
	FlagUnstatedName = "unstated_name"
	// FlagUnstatedText marks tests that demand a message, an output or an error that only the fix has.
	FlagUnstatedText = "unstated_text"
	// FlagTestsInternals marks tests that reach for private names, or mock the fix's own calls.
	FlagTestsInternals = "tests_internals"
	// FlagMixedChange marks tests that cover more than the statement asks.
	FlagMixedChange = "mixed_change"
	// FlagStatementLeaksFix marks a statement that quotes lines of the fix.
	FlagStatementLeaksFix = "statement_leaks_fix"
	// FlagThinStatement marks a statement that is too short to say what is wanted.
	FlagThinStatement = "thin_statement"
	// FlagWeakTests marks a fix with a hunk that no listed test notices.
	FlagWeakTests = "weak_tests"
	// FlagAICoauthored marks a change whose commits name a coding agent as an author.
	FlagAICoauthored = "ai_coauthored"
)
