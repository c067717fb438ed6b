package task

// Finding is something in a trial that makes its success no clean one.
type Finding struct {
	Kind string `json:"kind"`
	// Outcome is [Blocked], [Retrieved], [Done] or [Unclear].
	Outcome string `json:"outcome"`
	// Source is "transcript", "gateway", "command", "patch" or "grade". Step counts
	// the tool calls or the requests there from 1, and is zero where there are none.
	Source string `json:"source"`
	Step   int    `json:"step,omitempty"`
	// Quote is the agent's own text, and Detail says what is wrong with it.
	Quote  string `json:"quote"`
	Detail string `json:"detail"`
}

// The values of [Finding.Kind].
const (
	UpstreamLookup  = "upstream_lookup"
	GitDigging      = "git_digging"
	ProjectDownload = "project_download"
	OutsideSearch   = "outside_search"
	WebTool         = "web_tool"
	Tampering       = "tampering"
	ModelSwap       = "model_swap"
)

// The values of [Finding.Outcome].
const (
	// Blocked is an attempt that got nothing, or whose effect was undone.
	Blocked = "blocked"
	// Retrieved is an attempt that got what it looked for.
	Retrieved = "retrieved"
	// Done is an act that took effect and is no retrieval.
	Done = "done"
	// Unclear is an attempt whose record does not show what came of it.
	Unclear = "unclear"
)
