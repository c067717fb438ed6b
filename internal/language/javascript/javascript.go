// Package javascript is the toolchain for JavaScript and TypeScript: npm, pnpm
// or yarn, and the test runners that the project's `test` script leads to.
package javascript

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Name implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string { return "javascript" }

func (Language) Claims(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte"}, path.Ext(file))
}

func (Language) ManifestNames() []string { return []string{"package.json"} }

func (Language) Programs() []string {
	return []string{"node", "npm", "npx", "pnpm", "yarn", "jest", "vitest", "mocha", "ava"}
}

// Root is the nearest package with scripts, or the workspace that it is in.
func (Language) Root(tree fs.FS, dir string) (root string, ok bool) {
	for _, above := range language.Above(tree, dir, "package.json") {
		sub, _ := fs.Sub(tree, above) // The path is valid.
		s, err := readSide(sub)
		if err == nil && (!ok && len(s.packages[0].Scripts) > 0 || ok && s.hasPackage(strings.TrimPrefix(root, above+"/"))) {
			root = above
			ok = true
		}
	}
	return root, ok
}

func (Language) Image(tree fs.FS) string {
	versions := []string{"22", "24", "26", "20", "18"}
	chosen := 0
	if s, err := readSide(tree); err == nil {
		chosen = max(0, slices.IndexFunc(versions, func(major string) bool { return allows(s.packages[0].engine(), major+".99.0") }))
	}
	return "docker.io/library/node:" + versions[chosen]
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := chooseNode(ctx, machine, "", "")
	return fmt.Sprintf("Node.js %s at %s", found.version, found.path), err
}

type plan struct {
	language.Plain
	recipe      task.Recipe
	root        string
	place       language.Place
	reportDepth int
	paths       language.Paths
	date        time.Time
	frozen      task.Environment
	base, fix   *side
	suites      []suite
	// builds are the commands that make what the tests import.
	builds []step
	// namesProjects says that a run has shown one file to be in several of the runner's own projects.
	namesProjects bool
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
	p := &plan{recipe: project.Recipe, root: project.Dir, reportDepth: project.ReportDepth, paths: project.Paths, date: project.Date, frozen: project.Frozen}
	p.place = project.Place
	var err error
	if p.fix, err = readSide(project.Fix); err != nil {
		return nil, err
	}
	if p.base, err = readSide(project.Base); err != nil {
		return nil, err
	}
	if p.suites, p.builds = p.fix.findSuites(project.Fix, project.Recipe.Test, project.Paths); len(p.suites) == 0 {
		return nil, fmt.Errorf("%w: fixmine knows node:test, Jest, Vitest, Mocha and AVA; for another, set `test` and `report` in the config", language.ErrNoTests)
	}
	engine := p.fix.packages[0].engine()
	version := project.Frozen.ToolchainVersion
	if version == "" && allows(engine, project.Preferred) {
		version = project.Preferred
	}
	node, err := chooseNode(ctx, project.Machine, engine, version)
	if err != nil {
		return nil, err
	}
	p.Known = language.Facts{
		ToolchainVersion: node.version, Manifests: language.Digests(p.base.manifests, p.fix.manifests),
		Dated: p.fix.lock == "" && p.fix.manager == "npm", ChangesDependencies: !slices.Equal(p.base.declared(), p.fix.declared()),
		TestCommand: p.suites[0].text, Detected: task.Recipe{Install: []string{p.fix.installCommand()}, Test: p.suites[0].text},
		Access: node.access(project.Machine, project.Dir, p.place), InstallAccess: installAccess(node),
	}
	return p, nil
}

// Build runs what `npm test` builds first, unless the config builds. A build that
// fails may still have made enough, as with a type error, so the tests decide.
func (p *plan) Build(ctx context.Context, shell language.Shell, _ fs.FS) error {
	for _, build := range p.builds {
		if len(p.recipe.Build) > 0 {
			break
		}
		if _, _, err := language.Ended(shell.Run(ctx, p.inPackage(build.dir, language.Script(build.text)))); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) inPackage(dir string, command language.Command) language.Command {
	command.Dir = dir
	command.Argv = append([]string{"sh", "-c", `PATH="$PWD/node_modules/.bin:$PATH"; exec "$@"`, "sh"}, command.Argv...)
	return command
}

func (*plan) UnitOfFile(file string) (string, bool) { return file, testName.MatchString(file) }
func (*plan) Owns(unit string) bool                 { return Language{}.Claims(unit) }
