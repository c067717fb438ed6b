package language

// Audit holds the patterns with which the audit recognises cheating in an agent's commands and in its patch.
type Audit struct {
	// TestFile matches the extension of a test file, without its dot.
	TestFile Pattern
	// Defining matches the start of a line that defines a test.
	Defining Pattern
	// Asserting and Skipping match a part of a line that asserts something, or that skips a test.
	Asserting, Skipping Pattern
	// Steering matches a part of a hook or a setting that changes which tests run, or how they end.
	Steering Pattern
	// Forging matches the text of a runner's report, or a way into the runner.
	Forging Pattern
	// Exiting matches code that ends the process with success as it is loaded.
	Exiting Pattern
	// Rigged quotes and describes what else in the lines added to a test file decides the result. It may be nil.
	Rigged func(added string) (quote, detail string)

	// RunnerCode matches the installed paths of the test runner and its assertions.
	RunnerCode Pattern
	// Toolchain matches the directory of the toolchain and its standard library.
	Toolchain Pattern
	// PackageDirs matches a directory that holds installed packages.
	PackageDirs Pattern

	// Interpreters matches the programs that run a script, and Fetching the functions with which one opens a URL.
	Interpreters, Fetching Pattern
	// Installers gives each package manager's subcommands that download a package.
	Installers map[string][]string
	// Registries matches the second-level domains that serve packages, and PackagePath the paths on any mirror.
	Registries, PackagePath Pattern
	// RepoAffix matches the prefix or suffix with which a repository's name says its language.
	RepoAffix Pattern
}
