package task

// Limits bound what one change may cost. A zero field stands for a default well above
// ordinary use. A change that exceeds a limit is dropped as [TooLarge].
type Limits struct {
	// PatchBytes, FileBytes and Files bound a change: its whole patch, one
	// changed file, and how many there are.
	PatchBytes int64 `json:"patch_bytes,omitempty"`
	FileBytes  int64 `json:"file_bytes,omitempty"`
	Files      int   `json:"files,omitempty"`
	// OutputBytes is what one command may print. LogBytes is how much is kept of
	// all that a candidate's commands print; exceeding it drops no change.
	OutputBytes int64 `json:"output_bytes,omitempty"`
	LogBytes    int64 `json:"log_bytes,omitempty"`
	// ReportBytes and ReportDepth bound the size and nesting of one test report.
	ReportBytes int64 `json:"report_bytes,omitempty"`
	ReportDepth int   `json:"report_depth,omitempty"`
	// MemoryBytes, Processes and DiskBytes, which counts writes, bound one sandbox.
	MemoryBytes int64 `json:"memory_bytes,omitempty"`
	Processes   int   `json:"processes,omitempty"`
	DiskBytes   int64 `json:"disk_bytes,omitempty"`
}
