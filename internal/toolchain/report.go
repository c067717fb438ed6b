package toolchain

import (
	"strings"
	"unicode"
)

// Selection chooses tests. Its zero value is the whole suite.
type Selection struct {
	// Units runs every test of these units.
	Units []string
	// Tests runs these ids, and is used in place of Units when set.
	Tests []string
}

// UnitOf returns the unit that a test belongs to. An id is its unit, "::", and
// a name.
func UnitOf(id string) string {
	unit, _, _ := strings.Cut(id, "::")
	return unit
}

// Outcome is how a test ended. A worse outcome is a greater value.
type Outcome int

// The outcomes. The zero value is a test that did not run.
const (
	Passed Outcome = iota + 1
	// Skipped includes a test that was expected to fail.
	Skipped
	Failed
)

// Result is one test's outcome, with a line on why it skipped or failed.
type Result struct {
	Outcome Outcome
	Message string
}

// WholeSuite is the unit that is broken when the runner could not start at all.
const WholeSuite = "."

// Report is what a run showed.
type Report struct {
	Results map[string]Result
	// Broken holds the units that could not be built or collected, with the
	// cause. A folder stands for the units in it.
	Broken map[string]string
	// Crashed holds the units whose run ended early.
	Crashed map[string]bool
	// Unreached holds the tests that are known to have been cut off by a crash.
	Unreached []string
}

// NewReport returns an empty report.
func NewReport() *Report {
	return &Report{Results: map[string]Result{}, Broken: map[string]string{}, Crashed: map[string]bool{}}
}

// Record notes a result. Where one id is reported twice, the worse counts.
func (r *Report) Record(id string, outcome Outcome, message string) {
	if outcome == Passed {
		message = ""
	}
	if outcome > r.Results[id].Outcome {
		r.Results[id] = Result{Outcome: outcome, Message: Summary(message)}
	}
}

// Unbuilt reports whether the test has no result because its unit is broken.
func (r *Report) Unbuilt(id string) bool {
	if _, ran := r.Results[id]; ran {
		return false
	}
	for unit := range r.Broken {
		folder := strings.HasSuffix(unit, "/")
		if unit == WholeSuite || strings.HasPrefix(id, unit+"::") || folder && strings.HasPrefix(id, unit) {
			return true
		}
	}
	return false
}

// Summary is the first line of text, cut short and made safe to print.
func Summary(text string) string {
	const limit = 200
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > limit {
		line = line[:limit] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(line, ""))
}
