package testbed

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/task"
)

// Subject is the change or task to make a testbed for.
type Subject struct {
	Snapshot *seal.Snapshot
	// Task gives the patches and the version.
	Task task.Task
	// Files are the changed paths, tests first. They choose the toolchain where
	// Recipe names none.
	Files  []string
	Recipe task.Recipe
	// Recorded is the record of a task that was validated before.
	Recorded task.Environment
	// Preferred gives a toolchain version for each language, as [task.Environment.Versions]
	// does. It is taken where the machine has it and the project allows it.
	Preferred map[string]string
	// Log takes the output of every command.
	Log io.Writer
	// Cold leaves the dependencies for the tests to compile, as the benchmark's baseline does.
	Cold bool
}

// Side is one of the trees of a change.
type Side string

// The sides.
const (
	// Base is the untouched base.
	Base Side = "base"
	// Before is the base with the test patch.
	Before Side = "before the fix"
	// After is the base with both patches.
	After Side = "after the fix"
	// Varied is the base with the test patch, and the part of the fix given to [Workspace.Vary].
	Varied Side = "with a part of the fix"
)

// Workspace holds the trees and the environment of one subject. One goroutine uses it
// at a time.
type Workspace struct {
	lab     *Host
	subject Subject
	dir     string
	parts   []part
	colons  colonFiles
	// image is the machine's name in the record.
	machine   *language.Machine
	image     string
	imageSpec sandbox.Image
	// path is the machine's PATH.
	path   string
	env    *environment
	trees  map[Side]*tree
	output Excerpt
	// tested says that a tree may have been built with the validation cache.
	tested     bool
	submission *submission
	varied     string
}

// Plan lays the subject's trees down and reads their manifests. It runs nothing.
// The caller closes the bed.
func (l *Host) Plan(ctx context.Context, subject Subject) (*Workspace, error) {
	l, err := l.For(ctx, subject.Task.Repo)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(l.temp, "")
	if err != nil {
		return nil, err
	}
	if subject.Log == nil {
		subject.Log = io.Discard
	}
	b := &Workspace{lab: l, subject: subject, dir: dir, trees: map[Side]*tree{}}
	if err := b.makePlan(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Prepare is [Host.Plan], and then installs the dependencies unless the cache has them.
func (l *Host) Prepare(ctx context.Context, subject Subject) (*Workspace, error) {
	b, err := l.Plan(ctx, subject)
	if err != nil {
		return nil, err
	}
	if b.env, err = b.lab.environment(ctx, b); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Workspace) makePlan(ctx context.Context) error {
	if err := os.Mkdir(b.trial(), 0o755); err != nil {
		return err
	}
	base, err := b.checkout(ctx, Base)
	if err != nil {
		return err
	}
	fix, err := b.checkout(ctx, After)
	if err != nil {
		return err
	}
	if err := b.makeParts(ctx, base, fix); err != nil {
		return err
	}
	b.colons = findColonFiles(fix.root.FS())
	b.path = b.machine.Path(ctx)
	return nil
}

// Vary sets the patch of [Varied], before its first run.
func (b *Workspace) Vary(patch string) { b.varied = patch }

// Files reads the base.
func (b *Workspace) Files() fs.FS { return b.trees[Base].root.FS() }

func (b *Workspace) trial() string { return filepath.Join(b.dir, "trial") }

// Close removes the bed's trees.
func (b *Workspace) Close() error {
	var errs []error
	for _, t := range b.trees {
		errs = append(errs, t.root.Close())
	}
	return errors.Join(append(errs, cache.Remove(b.dir))...)
}

// Environment describes the bed for the dataset.
func (b *Workspace) Record() task.Environment {
	facts := b.facts()
	described := task.Environment{
		System: "linux", Architecture: runtime.GOARCH,
		Image: b.image, ToolchainVersion: facts.ToolchainVersion,
		Dependencies: []string{}, Install: []string{},
		Test: facts.TestCommand, Overrides: b.subject.Recipe,
	}
	var languages []string
	for _, p := range b.parts {
		if p.place != "" {
			continue
		}
		languages = append(languages, p.Name())
		if p.dir != "." {
			if described.Folders == nil {
				described.Folders = map[string]string{}
			}
			described.Folders[p.Name()] = p.dir
		}
	}
	described.Language = strings.Join(languages, "+")
	if b.repeatsLanguage() || slices.ContainsFunc(b.parts, func(p part) bool { return p.detected }) {
		for _, p := range b.parts {
			described.Projects = append(described.Projects, task.Project{
				Language: p.Name(), Folder: p.dir, ToolchainVersion: p.plan.Facts().ToolchainVersion, Detected: p.detected,
			})
		}
	}
	if b.env != nil {
		described.Locks = b.env.Locks
		described.Dependencies = append(described.Dependencies, b.env.Dependencies...)
		described.Install = append(described.Install, b.env.Commands...)
	}
	return described
}

// Detected is the recipe that the toolchain follows where the config is silent.
func (b *Workspace) Detected() task.Recipe {
	recipe := b.facts().Detected
	recipe.Language = b.parts[0].Name()
	return recipe
}

// ChangesDependencies reports whether the two sides declare different ones.
func (b *Workspace) ChangesDependencies() bool { return b.facts().ChangesDependencies }

// NotInstalled says what a side part of the project lacks, if anything.
func (b *Workspace) NotInstalled() string { return b.env.Missing }

// Units returns the units whose tests the files define. all is false if one of
// the files is something else, such as a fixture, which any test may use.
func (b *Workspace) Units(files []string) (units []string, all bool) {
	all = true
	for _, file := range files {
		if _, err := b.trees[After].root.Lstat(file); err != nil || !language.Paths(b.subject.Recipe.Paths).Hold(file) {
			continue // The change deletes it, or it is no part of the suite.
		}
		if unit, ok := b.unitOfFile(file); ok {
			units = append(units, unit)
		} else {
			all = false
		}
	}
	slices.Sort(units)
	return slices.Compact(units), all && len(units) > 0
}

// Runner runs the tests of a workspace.
type Runner struct{ *Workspace }

// NewRunner returns the test runner of a prepared workspace.
func NewRunner(w *Workspace) *Runner { return &Runner{w} }

// AgentSandbox runs commands on the base of a workspace, as an agent sees it.
type AgentSandbox struct{ *Workspace }

// NewAgentSandbox returns the agent's sandbox for a prepared workspace.
func NewAgentSandbox(w *Workspace) *AgentSandbox { return &AgentSandbox{w} }
