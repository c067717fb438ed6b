// Package toolchain is the interface between fixmine and a language: how its
// dependencies are installed, and how its tests are run and read. Each language
// is a subpackage, and passes the conformance suite in
// e2e/languages, which runs small histories through the pipeline.
//
// A toolchain starts nothing of the project's on the host. It reads manifests,
// and hands every command to a [Shell].
package language

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/task"
)

// The directories of a sandbox. They never vary, so that build caches hit and no
// path tells which task is being run. Toolchains share them, each under names
// of its own.
const (
	// TestbedDir holds the repository's tree.
	TestbedDir = "/testbed"
	// DepsDir holds third-party code. Only an install can write to it.
	DepsDir = "/deps"
	// BuildDir holds what was built from this one tree, outside the tree.
	BuildDir = "/build"
	// CacheDir holds downloads during an install, and build caches otherwise.
	CacheDir = "/cache"
	// SharedDir takes writes that last for all test runs of one change. No agent has it.
	SharedDir = "/trial"
	// ExchangeDir holds a command's Inputs and its OutputFile.
	ExchangeDir = "/exchange"
	// OutputFile is where a command leaves a structured result.
	OutputFile = ExchangeDir + "/output"
)

// Name knows one language.
type Language interface {
	// Name is the name in a task's language column.
	Name() string
	// Claims reports whether the file is code in this language.
	Claims(file string) bool
	// ManifestNames are the files that make a directory a package or a module.
	ManifestNames() []string
	// Programs are those that people run to build and test a project.
	Programs() []string
	// Root returns the directory of the project that holds a directory of tree.
	Root(tree fs.FS, dir string) (root string, ok bool)
	// Image names the default container image for the project at the root of tree.
	Image(tree fs.FS) string
	// Conventions, Hooks, Audit, Export and Network describe the language to the code that does not run its toolchain.
	Conventions() Conventions
	Hooks() Hooks
	Audit() Audit
	Export() Export
	Network() Network
	// Installed describes the programs that the machine has for this language,
	// or says what to install.
	Installed(ctx context.Context, machine *Machine) (string, error)
	// Plan reads the project's manifests. It keeps no reference to the trees.
	Plan(ctx context.Context, project Project) (Plan, error)
}

// ErrNoTests is wrapped by the error for a project with no test runner.
var ErrNoTests = errors.New("found no test runner")

// Project is the two sides of a change. Its trees, the paths that a plan is
// given or returns, and a command's working directory all start at its own root.
type Project struct {
	Base, Fix fs.FS
	// Dir is that root in the sandbox.
	Dir   string
	Place Place
	// Others are the further projects of this language that the change touches.
	// Only their trees, Dir and Place are set.
	Others []Project
	// Paths are the directories that the suite is limited to, if any.
	Paths   Paths
	Machine *Machine
	// Version stands in for the git tags that a sealed repository lacks.
	Version string
	// Date is the end of the day on which the change landed, or zero.
	Date   time.Time
	Recipe task.Recipe
	// Frozen is the record of an earlier install, to be repeated. It is zero for a new one.
	Frozen task.Environment
	// Preferred is a version of the toolchain to take if the machine has it and the
	// project allows it. The version that Frozen records comes first.
	Preferred string
	// ReportDepth is how deep a test report may be nested.
	ReportDepth int
}

// Nested returns the directories of those other projects that lie inside this one.
func (p Project) Nested() (dirs []string) {
	for _, other := range p.Others {
		if inside, ok := strings.CutPrefix(other.Dir, p.Dir+"/"); ok {
			dirs = append(dirs, inside)
		}
	}
	return dirs
}

// Paths are directories. None means everything.
type Paths []string

// Hold reports whether a file or directory lies in one of the paths.
func (p Paths) Hold(name string) bool {
	return len(p) == 0 || slices.ContainsFunc(p, func(dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") })
}

// Meet reports whether a directory lies in one of the paths, or holds one.
func (p Paths) Meet(dir string) bool { return p.Hold(dir) || slices.ContainsFunc(p, Paths{dir}.Hold) }

// Plan sets one project up and tests it.
type Plan interface {
	Facts() Facts
	// Install puts the third-party code of both sides in DepsDir, and none of
	// the project's own. Its result depends on Facts().Manifests alone, and on
	// the date if Facts().Dated.
	Install(ctx context.Context, site Site) (Installed, error)
	// Copies returns the directories of DepsDir that hold a release of the project
	// which may be later than the base. deps is DepsDir.
	Copies(deps fs.FS) []string
	// Align lets tree use the dependencies that the fix adds, so that tests can
	// import them whether or not a patch declares them.
	Align(tree *os.Root) error
	// Build prepares the tree, offline.
	Build(ctx context.Context, shell Shell, tree fs.FS) error
	// UnitOfFile returns the unit whose tests the file defines, if it does. A
	// unit is what builds or is collected as one: a Go package, a Python file.
	UnitOfFile(file string) (unit string, ok bool)
	// Owns reports whether a unit could be one of this plan's.
	Owns(unit string) bool
	// Plant adds sentinels to a tree that is not built yet, where they run after the unit's tests.
	// It returns their ids even on an error, unless the language has no sentinels.
	Plant(tree *os.Root, unit string, names Sentinels) (Sentinels, error)
	// Test runs tests once, never from a result cache. It passes over chosen tests
	// that do not exist.
	Test(ctx context.Context, shell Shell, selection Selection) (*Report, error)
}

// Warmer is a plan that compiles its dependencies into a build cache.
type Warmer interface {
	// Warm does that for the base, offline. Agents get the entries of CacheDir
	// whose times it renews, so nothing of the project's may go there.
	Warm(ctx context.Context, shell Shell) error
}

// Facts is what a plan knows before anything has run.
type Facts struct {
	ToolchainVersion string
	// Manifests holds a digest of the files that decide the dependencies: the
	// base's, and then the fix's if it differs.
	Manifests []string
	// Dated says that there is no lock file, so versions are chosen by Project.Date.
	Dated               bool
	ChangesDependencies bool
	TestCommand         string
	// ProcessPerUnit says that each unit's tests report from a process of their own.
	ProcessPerUnit bool
	// Detected is the commands that a config would replace.
	Detected task.Recipe
	// Access is what every command gets, and InstallAccess what installs get too.
	Access, InstallAccess Access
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

// Last is the side that has the fix's manifests.
func (s Site) Last() Shell { return s.Sides[len(s.Sides)-1] }

// The directories of [Site.Root].
const (
	SiteDeps  = "deps"
	SiteCache = "downloads"
)

// Installed records an install.
type Installed struct {
	Dependencies []string `json:"dependencies"`
	Commands     []string `json:"commands"`
	// Locks holds the lock files that it made, by name.
	Locks map[string]string `json:"locks,omitempty"`
	// Binds show directories of DepsDir in further places.
	Binds []Bind `json:"grafts,omitempty"`
	// Private names directories that hold a copy of the project which the build
	// needs. An agent does not see them.
	Private []string `json:"private,omitempty"`
	// Missing says what could not be installed for a side part of the project.
	// Such an install serves this run only.
	Missing string `json:"missing,omitempty"`
}

// Bind shows the directory From, a path in DepsDir, at the absolute path To. With
// no From, To is an empty directory that takes writes.
type Bind struct {
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}
