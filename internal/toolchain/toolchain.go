// Package toolchain is the interface between fixmine and a language: how its
// dependencies are installed, and how its tests are run and read. Each language
// is a subpackage, and passes the conformance suite in
// pipeline/internal/scenario, which runs small histories through the pipeline.
//
// A toolchain starts nothing of the project's on the host. It reads manifests,
// and hands every command to a [Shell].
package toolchain

import (
	"context"
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// The folders of a sandbox. They never vary, so that build caches hit and no
// path tells which task is being run.
const (
	// TestbedDir holds the project's tree.
	TestbedDir = "/testbed"
	// DepsDir holds third-party code. Only an install can write to it.
	DepsDir = "/deps"
	// BuildDir holds what was built from this one tree, outside the tree.
	BuildDir = "/build"
	// CacheDir holds downloads during an install, and build caches otherwise.
	CacheDir = "/cache"
	// ExchangeDir holds a command's Inputs and its OutputFile.
	ExchangeDir = "/exchange"
	// OutputFile is where a command leaves a structured result.
	OutputFile = ExchangeDir + "/output"
)

// SystemPath ends every PATH.
const SystemPath = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

// Toolchain knows one language.
type Toolchain interface {
	// Language is the name in a task's language column.
	Language() string
	// Claims reports whether the file is code in this language.
	Claims(file string) bool
	// Marks reports whether the root of tree has a manifest of this language.
	Marks(tree fs.FS) bool
	// Installed describes the programs that the host has for this language,
	// or says what to install.
	Installed(ctx context.Context) (string, error)
	// Plan reads the project's manifests. It keeps no reference to the trees.
	Plan(ctx context.Context, project Project) (Plan, error)
}

// Project is the two sides of a change.
type Project struct {
	Base, Fix fs.FS
	// Version stands in for the git tags that a sealed repository lacks.
	Version string
	Recipe  task.Recipe
	// Frozen, if set, is the Dependencies of an earlier install, to be repeated.
	Frozen []string
}

// Plan sets one project up and tests it.
type Plan interface {
	Facts() Facts
	// Install puts the third-party code of both sides in DepsDir, and none of
	// the project's own. Its result depends on Facts().Manifests alone.
	Install(ctx context.Context, site Site) (Installed, error)
	// Align lets tree use the dependencies that the fix adds, so that tests can
	// import them whether or not a patch declares them.
	Align(tree *os.Root) error
	// Build prepares the tree at TestbedDir, offline.
	Build(ctx context.Context, shell Shell, tree fs.FS) error
	// UnitOfFile returns the unit whose tests the file defines, if it does. A
	// unit is what builds or is collected as one: a Go package, a Python file.
	UnitOfFile(file string) (unit string, ok bool)
	// Test runs tests once, never from a result cache.
	Test(ctx context.Context, shell Shell, selection Selection) (*Report, error)
}

// Facts is what a plan knows before anything has run.
type Facts struct {
	ToolchainVersion string
	// Manifests holds a digest of the files that decide the dependencies: the
	// base's, and then the fix's if it differs.
	Manifests           []string
	ChangesDependencies bool
	TestCommand         string
	// Detected is the commands that a config would replace.
	Detected task.Recipe
	// Access is what every command gets, and InstallAccess what installs get too.
	Access, InstallAccess Access
}

// Access is a part of the host that a sandbox is given.
type Access struct {
	Env    []string
	Mounts []sandbox.Mount
	// Blank names folders inside the sandbox that show as empty.
	Blank []string
}

// Site is where an install happens.
type Site struct {
	// Sides have network. There is one for the base and, where its manifests
	// differ, one for the fix.
	Sides []Shell
	// Root holds DepsDir and CacheDir as the host sees them, under the names
	// SiteDeps and SiteCache.
	Root *os.Root
}

// The folders of [Site.Root].
const (
	SiteDeps  = "deps"
	SiteCache = "downloads"
)

// Installed records an install.
type Installed struct {
	Dependencies []string `json:"dependencies"`
	Commands     []string `json:"commands"`
	// Private names folders in DepsDir that hold a copy of the project which
	// the build needs. An agent does not see them.
	Private []string `json:"private,omitempty"`
	// Missing says what could not be installed for a side part of the project.
	// Such an install serves this run only.
	Missing string `json:"missing,omitempty"`
}
