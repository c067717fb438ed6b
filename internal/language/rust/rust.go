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

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Name implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string            { return "rust" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".rs" }
func (Language) Image(fs.FS) string      { return "docker.io/library/rust:1" }

func (Language) ManifestNames() []string { return []string{manifestName} }
func (Language) Programs() []string      { return []string{"cargo"} }

// Root is the nearest workspace, unless that excludes the package, and else the nearest package.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	roots := language.Above(tree, dir, manifestName)
	for _, root := range roots {
		if m, err := parseManifest(language.Text(tree, path.Join(root, manifestName))); err == nil && m.Workspace != nil {
			for _, excluded := range m.Workspace.Exclude {
				if (language.Paths{path.Join(root, excluded)}).Hold(roots[0]) {
					return roots[0], true
				}
			}
			return root, true
		}
	}
	return append(roots, ".")[0], len(roots) > 0
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := chooseCompiler(ctx, machine, "", "")
	return fmt.Sprintf("Rust %s at %s", found.version, found.root), err
}

type plan struct {
	language.Plain
	recipe    task.Recipe
	dir       string
	paths     language.Paths
	frozen    task.Environment
	base, fix *side
	place     language.Place
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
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
	p.Known = language.Facts{
		ProcessPerUnit:   true,
		ToolchainVersion: compiler.version, Manifests: language.Digests(p.base.manifests, p.fix.manifests),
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
