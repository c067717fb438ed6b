package golang

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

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
