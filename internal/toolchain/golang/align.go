package golang

import (
	"errors"
	"go/parser"
	"go/token"
	"go/version"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/fixmine/fixmine/internal/toolchain"
)

// Align adds the fix's new requirements to each go.mod of tree. Where the fix
// also upgrades others, the two cannot be had apart, and an upgrade may be the
// very cure; then it acts only if the tree imports one of the new modules.
func (p *plan) Align(tree *os.Root) error {
	if !p.facts.ChangesDependencies {
		return nil
	}
	current, err := readSide(tree.FS())
	if err != nil {
		return err
	}
	for _, m := range current.modules {
		fixed, ok := p.fix.moduleAt(m.dir)
		if !ok {
			continue
		}
		added, raised := p.newRequirements(m, fixed)
		if len(added) == 0 || (len(raised) > 0 || m.vendored) && !imports(tree.FS(), added) {
			continue
		}
		if m.vendored {
			err = p.copyVendored(tree, m)
		} else {
			err = p.require(tree, m, fixed, append(added, raised...))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) newRequirements(m, fixed module) (added, raised []*modfile.Require) {
	have := map[string]string{}
	for _, require := range m.file.Require {
		have[require.Mod.Path] = require.Mod.Version
	}
	for _, require := range fixed.file.Require {
		switch old, ok := have[require.Mod.Path]; {
		case p.fix.owns(require.Mod.Path):
		case !ok:
			added = append(added, require)
		case semver.Compare(require.Mod.Version, old) > 0:
			raised = append(raised, require)
		}
	}
	return added, raised
}

func (p *plan) require(tree *os.Root, m, fixed module, requires []*modfile.Require) error {
	var errs []error
	for _, require := range requires {
		errs = append(errs, m.file.AddRequire(require.Mod.Path, require.Mod.Version))
		for _, replace := range fixed.file.Replace {
			if replace.Old.Path == require.Mod.Path && replace.New.Version != "" {
				errs = append(errs, m.file.AddReplace(replace.Old.Path, replace.Old.Version, replace.New.Path, replace.New.Version))
			}
		}
	}
	if version.Compare(fixed.goVersion(), m.goVersion()) > 0 {
		errs = append(errs, m.file.AddGoStmt(fixed.file.Go.Version))
	}
	text, err := m.file.Format()
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	sumFile := path.Join(m.dir, "go.sum")
	sums, _ := tree.ReadFile(sumFile) // A module without dependencies has none.
	return errors.Join(
		tree.WriteFile(path.Join(m.dir, "go.mod"), text, 0o644),
		tree.WriteFile(sumFile, append(sums, "\n"+p.fix.manifests.Files[sumFile]...), 0o644))
}

// copyVendored takes the fix's manifests whole, as they must match the vendor folder.
func (p *plan) copyVendored(tree *os.Root, m module) error {
	var errs []error
	for _, name := range []string{path.Join(m.dir, "go.mod"), path.Join(m.dir, "go.sum")} {
		errs = append(errs, tree.WriteFile(name, []byte(p.fix.manifests.Files[name]), 0o644))
	}
	for name, text := range p.vendored {
		if within(name, m.vendorDir()) {
			errs = append(errs, tree.MkdirAll(path.Dir(name), 0o755), tree.WriteFile(name, []byte(text), 0o644))
		}
	}
	return errors.Join(errs...)
}

func changedVendorFiles(project toolchain.Project, fix *side) (map[string]string, error) {
	changed := toolchain.NewManifests(project.Fix)
	for _, m := range fix.modules {
		if !m.vendored {
			continue
		}
		err := fs.WalkDir(project.Fix, m.vendorDir(), func(name string, _ fs.DirEntry, err error) error {
			if text, ok := changed.Read(name); ok {
				if old, err := fs.ReadFile(project.Base, name); err == nil && string(old) == text {
					delete(changed.Files, name)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return changed.Files, nil
}

// imports reports whether a Go file of tree imports from one of the modules.
func imports(tree fs.FS, modules []*modfile.Require) (found bool) {
	_ = walkGo(tree, func(name string) { // The same walk has just succeeded in readSide.
		if found || path.Ext(name) != ".go" {
			return
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			found = found || slices.ContainsFunc(modules, func(r *modfile.Require) bool { return within(imported, r.Mod.Path) })
		}
	})
	return found
}
