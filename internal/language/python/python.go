// Package python is the toolchain for Python: a virtual environment made by uv
// or by venv and pip, the project installed from its tree in editable form, and
// pytest with a plug-in that reports each result.
package python

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// The tests' dependencies and the build back end's are kept apart, as an
// installer keeps them, so that neither constrains the other.
const (
	venvName    = "venv"
	builderName = "builder"
	// siteName takes the project's own editable install.
	siteName = "site"
)

func (p *plan) venvDir() string    { return p.place.Deps(venvName) }
func (p *plan) builderDir() string { return p.place.Deps(builderName) }

// Name implements [toolchain.Toolchain].
type Language struct{}

func (Language) Name() string { return "python" }

func (Language) Claims(file string) bool {
	return slices.Contains([]string{".py", ".pyi", ".pyx"}, path.Ext(file))
}

func (Language) ManifestNames() []string { return []string{"pyproject.toml", "setup.py"} }
func (Language) Programs() []string      { return []string{"python", "python3", "pytest", "pip"} }

// Root is the nearest package that has tests of its own, and else the outermost project.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	for _, root := range language.Above(tree, dir, "pyproject.toml", "setup.py") {
		if language.HasAny(tree, path.Join(root, "tests"), path.Join(root, "test")) && !language.HasAny(tree, path.Join(root, "__init__.py")) {
			return root, true
		}
	}
	roots := language.Above(tree, dir, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
	if len(roots) == 0 {
		return ".", false
	}
	return roots[len(roots)-1], true
}

func (Language) Image(tree fs.FS) string {
	versions := []string{"3.12", "3.13", "3.14", "3.11", "3.10", "3.9", "3.8"}
	chosen := 0
	if s, err := readSide(tree); err == nil {
		chosen = max(0, slices.IndexFunc(versions, func(version string) bool { return satisfies(version+".99", s.requiresPython) }))
	}
	return "docker.io/library/python:" + versions[chosen]
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	python, err := chooseInterpreter(ctx, machine, "")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Python %s at %s, with %s", python.Version, python.Executable, findInstaller(ctx, machine).name()), nil
}

type plan struct {
	facts        language.Facts
	recipe       task.Recipe
	frozen       []string
	version, dir string
	paths        language.Paths
	machine      *language.Machine
	// date bounds the releases that are installed, unless it is zero.
	date      time.Time
	python    interpreter
	installer installer
	base, fix *side
	place     language.Place
	// used holds the places of the other projects that this one depends on.
	used []language.Place
	// nested holds the directories of those that lie inside it.
	nested []string
}

func (Language) Plan(ctx context.Context, project language.Project) (language.Plan, error) {
	p := &plan{recipe: project.Recipe, version: project.Version, dir: project.Dir, paths: project.Paths, machine: project.Machine, installer: findInstaller(ctx, project.Machine)}
	p.frozen = slices.DeleteFunc(slices.Clone(project.Frozen.Dependencies), func(pin string) bool { return !strings.Contains(pin, "==") })
	var err error
	if p.base, err = readSide(project.Base); err != nil {
		return nil, err
	}
	if p.fix, err = readSide(project.Fix); err != nil {
		return nil, err
	}
	p.place = project.Place
	p.nested = project.Nested()
	if err := p.useOthers(project.Others); err != nil {
		return nil, err
	}
	version := project.Frozen.ToolchainVersion
	if version == "" && satisfies(project.Preferred, p.base.requiresPython) && satisfies(project.Preferred, p.fix.requiresPython) {
		version = project.Preferred
	}
	if p.python, err = chooseInterpreter(ctx, project.Machine, version, p.base.requiresPython, p.fix.requiresPython); err != nil {
		return nil, err
	}
	chosen := p.fix.choose(cmp.Or(p.fix.metadata, &metadata{}))
	if p.installer.uv != "" && (!chosen.locked() || p.fix.metadata == nil && len(p.fix.pins) == 0) {
		p.date = project.Date
	}
	p.facts = language.Facts{
		Dated:               !p.date.IsZero(),
		ToolchainVersion:    p.python.Version,
		Manifests:           language.Digests(p.base.manifests, p.fix.manifests),
		ChangesDependencies: !slices.Equal(p.base.declared(), p.fix.declared()),
		TestCommand:         p.testCommand() + " " + strings.Join(p.testFlags(), " "),
		Detected:            task.Recipe{Install: []string{chosen.command()}, Test: p.testCommand()},
		Access:              p.python.access(ctx, project.Machine, p.place),
		InstallAccess:       p.installer.access(),
	}
	return p, nil
}

func (p *plan) Facts() language.Facts { return p.facts }

// Align has nothing to do: the environment holds both sides' dependencies, and
// Python imports them whether or not a manifest names them.
func (p *plan) Align(*os.Root) error { return nil }

func (p *plan) UnitOfFile(file string) (string, bool) {
	name := path.Base(file)
	return file, path.Ext(name) == ".py" && (strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "tests.py")
}

func (p *plan) Owns(unit string) bool {
	return path.Ext(unit) == ".py" || path.Ext(unit) == ".rst" || path.Ext(unit) == ".txt"
}
