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
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/fixmine/fixmine/internal/language"
)

// Align adds the fix's new requirements to each go.mod of tree. If the fix also upgrades other modules, the additions
// cannot be had without the upgrades, and an upgrade may itself be the fix. Align then acts only if the tree imports
// one of the new modules, or imports an upgraded one in tests alone.
func (p *plan) Align(tree *os.Root) error {
	if len(p.Known.Digests) == 1 {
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
			err = errors.Join(addRequirements(tree, m, fixed, append(added, raised...)), p.addSums(tree, m))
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
		old, ok := have[require.Mod.Path]
		switch {
		case p.fix.owns(require.Mod.Path):
		case !ok:
			added = append(added, require)
		case semver.Compare(require.Mod.Version, old) > 0:
			raised = append(raised, require)
		}
	}
	return added, raised
}

func addRequirements(tree *os.Root, m, fixed module, requires []*modfile.Require) error {
	var errs []error
	for _, require := range requires {
		errs = append(errs, m.file.AddRequire(require.Mod.Path, require.Mod.Version))
		for _, r := range fixed.file.Replace {
			if r.Old.Path == require.Mod.Path && r.New.Version != "" {
				errs = append(errs, m.file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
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

// addSums appends the fix's go.sum, which selects no version. It lets a test import from a module
// that the base requires but has never built.
func (p *plan) addSums(tree *os.Root, m module) error {
	name := path.Join(m.dir, "go.sum")
	sums, _ := tree.ReadFile(name) // A module without dependencies has none.
	fixed := p.fix.manifests.Files[name]
	if fixed == "" || fixed == string(sums) {
		return nil
	}
	return tree.WriteFile(name, append(sums, "\n"+fixed...), 0o644)
}

// imports holds the packages that a tree's test files import, and its other files.
type imports struct{ source, tests map[string]bool }

func readImports(tree fs.FS) imports {
	found := imports{source: map[string]bool{}, tests: map[string]bool{}}
	_ = walkGo(tree, func(name string) { // The same walk has just succeeded in readSide.
		if path.Ext(name) != ".go" {
			return
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return
		}
		set := found.source
		if strings.HasSuffix(name, "_test.go") {
			set = found.tests
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly) // A broken file gives what it can.
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			set[imported] = true
		}
	})
	return found
}

func (i imports) anywhere(r *modfile.Require) bool     { return uses(i.source, r) || uses(i.tests, r) }
func (i imports) inTestsAlone(r *modfile.Require) bool { return uses(i.tests, r) && !uses(i.source, r) }

func uses(packages map[string]bool, r *modfile.Require) bool {
	for name := range packages {
		if within(name, r.Mod.Path) {
			return true
		}
	}
	return false
}

// lacksVendored reports whether tree imports a package that only the fix vendors.
// The package may belong to a module that the base already requires, since only packages in use are vendored.
func (p *plan) lacksVendored(tree *os.Root, m module, used imports) bool {
	for name := range p.vendored {
		imported, inside := strings.CutPrefix(path.Dir(name), m.vendorDir()+"/")
		if inside && (used.source[imported] || used.tests[imported]) {
			if files, _ := fs.Glob(tree.FS(), path.Dir(name)+"/*.go"); len(files) == 0 {
				return true
			}
		}
	}
	return false
}

// copyVendored takes the fix's manifests whole, as they must match the vendor directory.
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

func changedVendorFiles(project language.Project, fix *side) (map[string]string, error) {
	changed := language.NewManifests(project.Fix)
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
