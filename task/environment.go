package task

// Environment records where and how a task's tests ran.
type Environment struct {
	System       string `json:"system"`
	Architecture string `json:"architecture"`
	// Image is the container image, and empty for the built-in sandbox.
	Image            string `json:"image"`
	Language         string `json:"language"`
	ToolchainVersion string `json:"toolchain_version"`
	// Dependencies are the third-party packages that were installed, sorted,
	// each with its version in the package manager's own spelling.
	Dependencies []string `json:"dependencies"`
	// Install and Test are the commands that ran, detected or configured.
	Install []string `json:"install"`
	Test    string   `json:"test"`
	// Overrides is the part that came from the user's config.
	Overrides Recipe `json:"overrides,omitzero"`
}

// Recipe overrides what fixmine detects about setting a project up. Each empty
// field is detected. Its commands are shell text and run only in the sandbox.
type Recipe struct {
	// Language is "go" or "python".
	Language string `json:"language,omitempty"`
	// Install puts third-party dependencies in place, with network.
	Install []string `json:"install,omitempty"`
	// Build runs offline on each tree before its tests.
	Build []string `json:"build,omitempty"`
	// Test starts the test runner. fixmine appends the arguments that choose
	// tests and ask for a structured report.
	Test string `json:"test,omitempty"`
	// Env is set for every command. It is stored in the dataset.
	Env map[string]string `json:"env,omitempty"`
}
