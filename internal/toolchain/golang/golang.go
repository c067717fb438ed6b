// Package golang is the toolchain for Go: modules, workspaces and vendoring,
// tested with `go test -json`.
package golang

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Toolchain implements [toolchain.Toolchain].
type Toolchain struct{}

func (Toolchain) Language() string        { return "go" }
func (Toolchain) Claims(file string) bool { return path.Ext(file) == ".go" }

func (Toolchain) ManifestNames() []string { return []string{"go.mod"} }
func (Toolchain) Programs() []string      { return []string{"go"} }

// Root is always the repository's: the plan knows all of its modules.
func (Toolchain) Root(tree fs.FS, dir string) (string, bool) {
	return ".", len(toolchain.Above(tree, dir, "go.mod", "go.work")) > 0
}

func (Toolchain) Image(fs.FS) string { return "docker.io/library/golang:1.26" }

func (Toolchain) Installed(ctx context.Context, machine *toolchain.Machine) (string, error) {
	found, err := findGo(ctx, machine)
	return found.version + " at " + found.root, err
}

type plan struct {
	facts  toolchain.Facts
	recipe task.Recipe
	paths  toolchain.Paths
	// fetch names the release of Go to download, if any.
	fetch     string
	base, fix *side
	// vendored holds the files that the fix adds or changes in vendor folders.
	vendored map[string]string
	// twins holds the ids that a package's internal and its external tests both have.
	twins map[string]bool
}

func (Toolchain) Plan(ctx context.Context, project toolchain.Project) (toolchain.Plan, error) {
	host, err := findGo(ctx, project.Machine)
	if err != nil {
		return nil, err
	}
	base, err := readSide(project.Base)
	if err != nil {
		return nil, err
	}
	fix, err := readSide(project.Fix)
	if err != nil {
		return nil, err
	}
	fix.modules = slices.DeleteFunc(fix.modules, func(m module) bool { return !project.Paths.Meet(m.dir) })
	base.modules = slices.DeleteFunc(base.modules, func(m module) bool { return !project.Paths.Meet(m.dir) })
	if len(fix.modules) == 0 {
		return nil, fmt.Errorf("%w: no go.mod covers a test", toolchain.ErrNoTests)
	}
	host = host.orInstalled(ctx, project.Machine, cmp.Or(project.Frozen.ToolchainVersion, project.Preferred), fix.modules)
	host.fetch = host.needed(fix.modules)
	p := &plan{recipe: project.Recipe, paths: project.Paths, fetch: host.fetch, base: base, fix: fix}
	p.twins = p.findTwins(project.Fix)
	p.facts = toolchain.Facts{
		ProcessPerUnit:      true,
		ToolchainVersion:    cmp.Or(host.fetch, host.version),
		Manifests:           toolchain.Digests(base.manifests, fix.manifests),
		ChangesDependencies: !slices.Equal(base.requirements(), fix.requirements()),
		TestCommand:         p.testCommand() + " " + strings.Join(testFlags, " ") + " ./...",
		Detected:            task.Recipe{Install: []string{downloadCommand}, Test: p.testCommand()},
		Access:              host.access(project.Machine),
		InstallAccess:       installAccess(ctx),
	}
	if len(p.facts.Manifests) > 1 {
		p.vendored, err = changedVendorFiles(project, fix)
	}
	return p, err
}

func (p *plan) Facts() toolchain.Facts { return p.facts }

// Build has nothing to do: `go test` builds what it runs.
func (p *plan) Build(context.Context, toolchain.Shell, fs.FS) error { return nil }

func (p *plan) UnitOfFile(file string) (string, bool) {
	if !strings.HasSuffix(file, "_test.go") || slices.ContainsFunc(strings.Split(file, "/"), ignored) {
		return "", false
	}
	owner, ok := p.fix.moduleOfFile(file)
	if !ok {
		return "", false
	}
	return owner.label + path.Join(owner.path(), strings.TrimPrefix(path.Dir(file)+"/", owner.dir+"/")), true
}

func (p *plan) Owns(unit string) bool {
	_, ok := p.fix.moduleOfPackage(unit)
	return ok
}
