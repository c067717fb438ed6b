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

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// The tests' dependencies and the build back end's are kept apart, as an
// installer keeps them, so that neither constrains the other.
const (
	venvName    = "venv"
	builderName = "builder"
	venvDir     = toolchain.DepsDir + "/" + venvName
	builderDir  = toolchain.DepsDir + "/" + builderName
	// siteDir takes the project's own editable install.
	siteDir = toolchain.BuildDir + "/site"
)

// Toolchain implements [toolchain.Toolchain].
type Toolchain struct{}

func (Toolchain) Language() string { return "python" }

func (Toolchain) Claims(file string) bool {
	return slices.Contains([]string{".py", ".pyi", ".pyx"}, path.Ext(file))
}

func (Toolchain) Marks(tree fs.FS) bool {
	return toolchain.HasAny(tree, "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
}

func (Toolchain) Installed(ctx context.Context) (string, error) {
	python, err := chooseInterpreter(ctx, "")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Python %s at %s, with %s", python.Version, python.Executable, findInstaller().name()), nil
}

type plan struct {
	facts     toolchain.Facts
	recipe    task.Recipe
	frozen    []string
	version   string
	python    interpreter
	installer installer
	base, fix *side
}

func (Toolchain) Plan(ctx context.Context, project toolchain.Project) (toolchain.Plan, error) {
	p := &plan{recipe: project.Recipe, frozen: project.Frozen, version: project.Version, installer: findInstaller()}
	var err error
	if p.base, err = readSide(project.Base); err != nil {
		return nil, err
	}
	if p.fix, err = readSide(project.Fix); err != nil {
		return nil, err
	}
	if p.python, err = chooseInterpreter(ctx, p.base.requiresPython, p.fix.requiresPython); err != nil {
		return nil, err
	}
	p.facts = toolchain.Facts{
		ToolchainVersion:    p.python.Version,
		Manifests:           toolchain.Digests(p.base.manifests, p.fix.manifests),
		ChangesDependencies: !slices.Equal(p.base.declared(), p.fix.declared()),
		TestCommand:         p.testCommand() + " " + strings.Join(testFlags, " "),
		Detected:            task.Recipe{Install: []string{p.fix.choose(cmp.Or(p.fix.metadata, &metadata{})).command()}, Test: p.testCommand()},
		Access:              p.python.access(),
		InstallAccess:       p.installer.access(),
	}
	return p, nil
}

func (p *plan) Facts() toolchain.Facts { return p.facts }

// Align has nothing to do: the environment holds both sides' dependencies, and
// Python imports them whether or not a manifest names them.
func (p *plan) Align(*os.Root) error { return nil }

func (p *plan) UnitOfFile(file string) (string, bool) {
	name := path.Base(file)
	return file, path.Ext(name) == ".py" && (strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "tests.py")
}
