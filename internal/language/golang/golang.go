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

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Name implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string            { return "go" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".go" }

func (Language) ManifestNames() []string { return []string{"go.mod"} }
func (Language) Programs() []string      { return []string{"go"} }

// Root is always the repository's: the plan knows all of its modules.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	return ".", len(language.Above(tree, dir, "go.mod", "go.work")) > 0
}

func (Language) Image(fs.FS) string { return "docker.io/library/golang:1.26" }

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := findGo(ctx, machine)
	return found.version + " at " + found.root, err
}

type plan struct {
	facts  language.Facts
	recipe task.Recipe
	paths  language.Paths
	// fetch names the release of Go to download, if any.
	fetch     string
	base, fix *side
	// vendored holds the files that the fix adds or changes in vendor directories.
	vendored map[string]string
	// twins holds the ids that a package's internal and its external tests both have.
	twins map[string]bool
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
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
		return nil, fmt.Errorf("%w: no go.mod covers a test", language.ErrNoTests)
	}
	host = host.orInstalled(ctx, project.Machine, cmp.Or(project.Frozen.ToolchainVersion, project.Preferred), fix.modules)
	host.fetch = host.needed(fix.modules)
	p := &plan{recipe: project.Recipe, paths: project.Paths, fetch: host.fetch, base: base, fix: fix}
	p.twins = p.findTwins(project.Fix)
	p.facts = language.Facts{
		ProcessPerUnit:      true,
		ToolchainVersion:    cmp.Or(host.fetch, host.version),
		Manifests:           language.Digests(base.manifests, fix.manifests),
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

func (p *plan) Facts() language.Facts { return p.facts }

// Build has nothing to do: `go test` builds what it runs.
func (p *plan) Build(context.Context, language.Shell, fs.FS) error { return nil }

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
