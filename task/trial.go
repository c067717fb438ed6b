package task

// NotGraded is the status of a trial whose patch is stored, and has no grade by
// today's tests and rules. Like [Errored], it is in no score.
const NotGraded Status = "not_graded"

// Trial is one attempt of an agent at one task.
type Trial struct {
	Grade
	// Number counts a task's trials from 1.
	Number int `json:"trial"`
	// Seconds is how long the agent ran. Limit names the limit that ended it, if one did.
	Seconds  float64 `json:"seconds"`
	ExitCode int     `json:"exit_code"`
	Limit    string  `json:"limit,omitempty"`
	// Tokens are counted by the model that each reply named.
	Tokens map[string]Tokens `json:"tokens,omitempty"`
	// LeftOut says which of the agent's files are not in its patch, and why.
	LeftOut []string `json:"left_out,omitempty"`
}
