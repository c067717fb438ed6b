package golang

import (
	"errors"
	"go/version"
	"os"
	"path"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

// Align adds the fix's new requirements to each go.mod of tree. Where the fix
// also upgrades others, the two cannot be had apart, and an upgrade may be the
// very cure. Then it acts only if the tree imports one of the new modules, or an
// upgraded one in tests alone.
func (p *plan) Align(tree *os.Root) error {
	if len(p.facts.Manifests) == 1 {
		return nil
	}
	current, err := readSide(tree.FS())
	if err != nil {
		return err
	}
	used := readImports(tree.FS())
	for _, m := range current.modules {
		fixed, ok := p.fix.moduleAt(m.dir)
		if !ok {
			continue
		}
		added, raised := p.newRequirements(m, fixed)
		needed := slices.ContainsFunc(added, used.anywhere) || slices.ContainsFunc(raised, used.inTestsAlone)
		switch {
		case m.vendored && (needed || p.lacksVendored(tree, m, used)):
			err = p.copyVendored(tree, m)
		case m.vendored:
		case needed || len(added) > 0 && len(raised) == 0:
			err = errors.Join(require(tree, m, fixed, append(added, raised...)), p.addSums(tree, m))
		default:
			err = p.addSums(tree, m)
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

func require(tree *os.Root, m, fixed module, requires []*modfile.Require) error {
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
	return tree.WriteFile(path.Join(m.dir, "go.mod"), text, 0o644)
}

// addSums selects no version. It lets a test import from a module that the base
// requires and has never built.
func (p *plan) addSums(tree *os.Root, m module) error {
	name := path.Join(m.dir, "go.sum")
	sums, _ := tree.ReadFile(name) // A module without dependencies has none.
	fixed := p.fix.manifests.Files[name]
	if fixed == "" || fixed == string(sums) {
		return nil
	}
	return tree.WriteFile(name, append(sums, "\n"+fixed...), 0o644)
}
