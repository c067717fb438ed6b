// Package golang installs Go projects, with their workspaces and vendor directories, and tests them with `go test -json`.
package golang

import (
	"context"
	"io/fs"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

func (Language) Name() string            { return "go" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".go" }

func (Language) ManifestNames() []string { return []string{"go.mod"} }
func (Language) Programs() []string      { return []string{"go"} }

// Root is always the repository's: the plan knows all of its modules.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	return ".", len(language.Above(tree, dir, "go.mod", "go.work")) > 0
}

func (Language) Image(fs.FS) string { return "docker.io/library/golang:1.26" }

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := findGo(ctx, machine)
	return found.version + " at " + found.root, err
}
