// Package rust installs and tests Rust projects with cargo. Dependencies are vendored and built once,
// and each test program is run directly, with libtest's JSON output.
package rust

import (
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

func (Language) Name() string            { return "rust" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".rs" }
func (Language) Image(fs.FS) string      { return "docker.io/library/rust:1" }

func (Language) ManifestNames() []string { return []string{manifestName} }
func (Language) Programs() []string      { return []string{"cargo"} }

// Root is the nearest workspace, unless that excludes the package, and else the nearest package.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	roots := language.Above(tree, dir, manifestName)
	if len(roots) == 0 {
		return ".", false
	}
	for _, root := range roots {
		var m manifest
		if !decodeTOML(language.Text(tree, path.Join(root, manifestName)), &m) || m.Workspace == nil {
			continue
		}
		for _, excluded := range m.Workspace.Exclude {
			if (language.Paths{path.Join(root, excluded)}).Hold(roots[0]) {
				return roots[0], true
			}
		}
		return root, true
	}
	return roots[0], true
}

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := chooseCompiler(ctx, machine, "", "")
	return fmt.Sprintf("Rust %s at %s", found.version, found.root), err
}
