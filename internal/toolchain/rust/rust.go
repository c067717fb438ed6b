// Package rust is the toolchain for Rust: cargo, with the dependencies vendored
// and built once, and each test program run with libtest's JSON output.
package rust

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Toolchain implements [toolchain.Toolchain].
type Toolchain struct{}

func (Toolchain) Language() string        { return "rust" }
func (Toolchain) Claims(file string) bool { return path.Ext(file) == ".rs" }
func (Toolchain) Image(fs.FS) string      { return "docker.io/library/rust:1" }

func (Toolchain) ManifestNames() []string { return []string{manifestName} }
func (Toolchain) Programs() []string      { return []string{"cargo"} }

// Root is the nearest workspace, unless that excludes the package, and else the nearest package.
func (Toolchain) Root(tree fs.FS, dir string) (string, bool) {
	roots := toolchain.Above(tree, dir, manifestName)
	for _, root := range roots {
		if m, err := parseManifest(toolchain.Text(tree, path.Join(root, manifestName))); err == nil && m.Workspace != nil {
			for _, excluded := range m.Workspace.Exclude {
				if (toolchain.Paths{path.Join(root, excluded)}).Hold(roots[0]) {
					return roots[0], true
				}
			}
			return root, true
		}
	}
	return append(roots, ".")[0], len(roots) > 0
}

func (Toolchain) Installed(ctx context.Context, machine *toolchain.Machine) (string, error) {
	found, err := chooseCompiler(ctx, machine, "", "")
	return fmt.Sprintf("Rust %s at %s", found.version, found.root), err
}

type plan struct {
	toolchain.Plain
	recipe    task.Recipe
	dir       string
	paths     toolchain.Paths
	frozen    task.Environment
	base, fix *side
	place     toolchain.Place
}

func (Toolchain) Plan(ctx context.Context, project toolchain.Project) (toolchain.Plan, error) {
	p := &plan{recipe: project.Recipe, dir: project.Dir, paths: project.Paths, frozen: project.Frozen, base: readSide(project.Base), fix: readSide(project.Fix)}
	p.place = project.Place
	if _, ok := p.fix.crates["."]; !ok {
		return nil, fmt.Errorf("%s is missing, or is not TOML", manifestName)
	}
	wanted := cmp.Or(project.Frozen.ToolchainVersion, pinned(project.Fix))
	if wanted == "" && !strings.Contains(project.Preferred, "nightly") { // A project that needs nightly pins it.
		wanted = project.Preferred
	}
	compiler, err := chooseCompiler(ctx, project.Machine, wanted, p.fix.oldestRust())
	p.Known = toolchain.Facts{
		ProcessPerUnit:   true,
		ToolchainVersion: compiler.version, Manifests: toolchain.Digests(p.base.manifests, p.fix.manifests),
		ChangesDependencies: !slices.Equal(p.base.declared(), p.fix.declared()),
		TestCommand:         p.testCommand(), Detected: task.Recipe{Install: []string{vendorCommand}, Test: p.testCommand()},
		Access: compiler.access(project.Machine, p.targetDir()), InstallAccess: installAccess(),
	}
	return p, err
}

func (p *plan) testCommand() string {
	return cmp.Or(strings.TrimSpace(p.recipe.Test), "cargo test --workspace --tests")
}

var integrationTest = regexp.MustCompile(`^(?:(.+)/)?tests/[^/]+\.rs$`)

func (p *plan) UnitOfFile(file string) (string, bool) {
	parts := integrationTest.FindStringSubmatch(file)
	if parts == nil {
		return "", false
	}
	crate, ok := p.fix.crates[cmp.Or(parts[1], ".")]
	return file, ok && crate.Package != nil && crate.Package.Autotests == nil
}

func (*plan) Owns(unit string) bool { return path.Ext(unit) == ".rs" }
