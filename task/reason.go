package task

// Reason says why a change gave no task.
type Reason string

// The reasons, in the order in which a change can meet them.
const (
	NoTests        Reason = "no_tests"
	NoSource       Reason = "no_source"
	PredatesCutoff Reason = "predates_cutoff"
	Duplicate      Reason = "duplicate"
	TooLarge       Reason = "too_large"
	Filtered       Reason = "filtered"
	PassesBefore   Reason = "passes_before"
	NoNewTest      Reason = "no_new_test"
	FailsAfter     Reason = "fails_after"
	Flaky          Reason = "flaky"
	SetupFailed    Reason = "setup_failed"
	Timeout        Reason = "timeout"
	InfraError     Reason = "infra_error"
	NotTried       Reason = "not_tried"
)

// Reasons lists every reason, in the order in which a change can meet them.
func Reasons() []Reason {
	return []Reason{
		NoTests, NoSource, PredatesCutoff, Duplicate, TooLarge, Filtered,
		PassesBefore, NoNewTest, FailsAfter, Flaky,
		SetupFailed, Timeout, InfraError, NotTried,
	}
}

// Retried reports whether a later run tries the change again, because the
// reason may lie with the machine and not with the change.
func (r Reason) Retried() bool {
	return r == SetupFailed || r == Timeout || r == InfraError || r == NotTried
}

// Meaning explains the reason in a few words.
func (r Reason) Meaning() string {
	return meanings[r]
}

var meanings = map[Reason]string{
	NoTests:        "changes no test",
	NoSource:       "changes tests but no source",
	PredatesCutoff: "work on it began before the window",
	Duplicate:      "the same change landed earlier",
	TooLarge:       "past a size limit",
	Filtered:       "left out by a setting",
	PassesBefore:   "its tests pass without the fix",
	NoNewTest:      "only old tests, which did not build before the fix",
	FailsAfter:     "its tests do not pass with the fix",
	Flaky:          "its tests both pass and fail on one tree",
	SetupFailed:    "dependencies or the project could not be set up",
	Timeout:        "a test run passed the time limit",
	InfraError:     "the sandbox or the machine failed",
	NotTried:       "not validated yet",
}
