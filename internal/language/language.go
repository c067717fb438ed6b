// Package language is the interface between fixmine and a programming language: how its projects are laid out, how
// their dependencies are installed, how their tests are run and read, and how a patch could cheat.
//
// Each language is a subpackage and one line of the list in language/all. Its files have the same names as the other
// languages' files: layout.go for [Conventions], hooks.go for [Hooks], audit.go for [Audit], image.go for [Export] and
// [Network], and plan.go for the [Plan]. Its testdata directory holds examples.yaml, which the tests of language/all
// check without a toolchain, and the scenarios that e2e/languages takes through the whole pipeline.
//
// A language starts nothing of the project's on the host. It reads manifests, and hands every command to a [Shell].
package language

import (
	"context"
	"errors"
	"io/fs"
)

// Language is all that fixmine knows of one language.
type Language interface {
	// Name is the name in a task's language column.
	Name() string
	// Claims reports whether the file is code in this language.
	Claims(file string) bool
	// ManifestNames are the files that make a directory a package or a module.
	ManifestNames() []string
	// Programs are the commands that people run to build and test a project.
	Programs() []string
	// Root returns the root directory of the project that holds dir, a directory of tree.
	Root(tree fs.FS, dir string) (root string, ok bool)
	// Image names the default container image for the project at the root of tree.
	Image(tree fs.FS) string
	// Conventions, Hooks, Audit, Export and Network describe the language to the code that does not run its toolchain.
	Conventions() Conventions
	Hooks() Hooks
	Audit() Audit
	Export() Export
	Network() Network
	// Installed describes the machine's toolchain for this language. The error says what to install.
	Installed(ctx context.Context, machine *Machine) (string, error)
	// Plan reads the project's manifests. It keeps no reference to the trees.
	Plan(ctx context.Context, project Project) (Plan, error)
}

// ErrNoTests is wrapped by the error for a project with no test runner.
var ErrNoTests = errors.New("found no test runner")
