package task

// Change is what landed at once: a commit, a squash, a rebased series or the
// merge of a topic branch. One without a Reason is a candidate for validation.
type Change struct {
	// Task has the columns that history alone gives. A dropped change has no
	// patches.
	Task Task `json:"task"`
	// Subject is the first line of the message, for listings.
	Subject string `json:"subject"`
	// TestFiles and FixFiles are the paths that the test patch and the fix
	// touch, sorted, deleted ones included.
	TestFiles []string `json:"test_files,omitempty"`
	FixFiles  []string `json:"fix_files,omitempty"`
	// Images are the contents of Task.ImageAssets, as the miner returns them.
	Images [][]byte `json:"-"`
	// Unanswered marks a change that the forge could not be asked about. A later
	// run may give it a better statement.
	Unanswered bool `json:"unanswered,omitempty"`
	// Manifests digests the files at the fix's root that name dependencies.
	// Candidates that share it are likely to share an environment.
	Manifests string `json:"manifests,omitempty"`
	// Original is the fix's commit of the change that a duplicate copies.
	Original string `json:"original,omitempty"`
	Reason   Reason `json:"reason,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

// Dropped is a change that gave no task, and why.
type Dropped struct {
	Repo       string `json:"repo"`
	InstanceID string `json:"instance_id"`
	FixCommit  string `json:"fix_commit"`
	BaseCommit string `json:"base_commit"`
	LandedAt   string `json:"landed_at"`
	Subject    string `json:"subject"`
	Reason     Reason `json:"reason"`
	Detail     string `json:"detail"`
}

// Drop records that the change gave no task.
func (c Change) Drop(reason Reason, detail string) Dropped {
	return Dropped{
		Repo:       c.Task.Repo,
		InstanceID: c.Task.InstanceID,
		FixCommit:  c.Task.FixCommit,
		BaseCommit: c.Task.BaseCommit,
		LandedAt:   c.Task.LandedAt,
		Subject:    c.Subject,
		Reason:     reason,
		Detail:     detail,
	}
}
