// Package rust installs and tests Rust projects with cargo. Dependencies are vendored and built once,
// and each test program is run directly, with libtest's JSON output.
package rust

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

func (Language) Name() string            { return "rust" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".rs" }
func (Language) Image(fs.FS) string      { return language.DockerLibrary + "rust:1" }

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

func (Language) Export() language.Export {
	return language.Export{
		Base:           func(version, _ string) string { return language.DockerLibrary + "rust:" + version },
		DebianPackages: []string{"cargo"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries:           []string{"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"},
		PublicDomains:        []string{"crates.io", "rust-lang.org", "rustup.rs"},
		Variables:            `CARGO_HTTP_.*`,
		CertificateVariables: []string{"CARGO_HTTP_CAINFO"},
		Gather:               gatherSettings,
	}
}

func gatherSettings(_ context.Context, settings language.NetworkSettings) {
	if text, err := os.ReadFile(language.Home() + "/.cargo/config.toml"); err == nil {
		settings.Home[".cargo/config.toml"] = text
	}
}
