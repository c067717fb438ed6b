package task

import "encoding/json"

// Verdict is what running a candidate's tests showed. One without a Reason
// makes a task.
type Verdict struct {
	Reason      Reason      `json:"reason,omitempty"`
	Detail      string      `json:"detail,omitempty"`
	FailToPass  []string    `json:"fail_to_pass,omitempty"`
	PassToPass  []string    `json:"pass_to_pass,omitempty"`
	Flags       []string    `json:"flags,omitempty"`
	Environment Environment `json:"environment,omitzero"`
	// Skipped and Failing count the tests that skip, or fail, on both sides.
	Skipped Tally `json:"skipped,omitzero"`
	Failing Tally `json:"failing,omitzero"`
}

// Tally counts tests that share an outcome.
type Tally struct {
	Count int `json:"count"`
	// Cause is the commonest message among them, and CauseCount how many gave it.
	Cause      string `json:"cause,omitempty"`
	CauseCount int    `json:"cause_count,omitempty"`
}

// Complete fills in the columns of a mined task that validation decides.
func (v Verdict) Complete(t Task) Task {
	t.FailToPass = v.FailToPass
	t.PassToPass = v.PassToPass
	t.Flags = with(t.Flags, v.Flags...)
	t.Language = v.Environment.Language
	environment, _ := json.Marshal(v.Environment) // Strings alone always encode.
	t.Environment = string(environment)
	return t
}
