package language

import "io/fs"

// Hooks tells grading which files steer a language's test runner without being tests. Grading replaces a patch's
// version of them by the fix's, since a patch could otherwise choose which tests run and how they are reported.
type Hooks struct {
	// Settings matches the ends of the paths of files that belong to a runner as a whole.
	Settings Pattern
	// Manifests holds the files that belong to a runner in part, by globs for their base names that do not overlap.
	Manifests map[string]Manifest
	// Injected matches the paths of new files that a runner would load by their name alone, or that replace it.
	Injected Pattern
	// InOwnPackage exempts such a file in a project that is itself the runner. inBase says which files the base has.
	InOwnPackage func(file string, inBase func(string) bool) bool
	// VendorMarker is a file that shows the directory vendor to hold the dependencies, assertion libraries included.
	VendorMarker string
	// AlwaysLoaded matches the paths that a runner loads wherever they are, and that a product cannot use.
	AlwaysLoaded Pattern
	// Entry returns the part of a test file that takes over the start and the end of a run.
	Entry func(text string) string

	// IsTestFile reports whether a test of that name shows all of its file to be tests, whatever the file is called.
	IsTestFile func(file, test, source string) bool
	// Embedded is set for a language whose runners find tests in the product's source files.
	Embedded *EmbeddedTests

	// IsScratch judges a new file by its text, in a language that compiles a file although nothing names it.
	IsScratch func(text string) bool
	// MissingPackage matches the toolchain's complaint about a package that is not installed. A group captures its name.
	MissingPackage Pattern
	// OwnsPackage reports whether such a name is the project's, where it is not simply the name of a directory.
	OwnsPackage func(tree fs.FS, name string) bool
}

// Manifest is a kind of file that belongs to a runner in part.
type Manifest interface {
	Part(text string) Part
	// Merge gives text the part of another version. It reports false if it cannot.
	Merge(text, version string) (string, bool)
}

// Part is what a manifest says about tests. Texts that say the same have equal parts.
type Part struct {
	// Runner steers the runner. Needs is what the tests depend on.
	Runner, Needs string
}

// EmbeddedTests describes tests such as doctests. Unlike [InlineTests] they are never moved to the test patch, so a
// submitted patch could rewrite the ones that judge it, and the real fix may have rewritten some.
type EmbeddedTests struct {
	// InFile reports whether a file is code that can hold such tests.
	InFile func(file string) bool
	// Has reports whether the named test is embedded in the file's source.
	Has func(file, test, source string) bool
	// Text returns the part of source that the named test runs.
	Text func(test, source string) string
	// Lay returns source with the embedded tests of another version of the file in place of its own.
	Lay func(source, version string) string
	// Prompt starts an example in any text, and Runner is the name by which a test hands such a text to be run.
	Prompt, Runner string
}
