package rust

import (
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/rust/inline"
)

func (Language) Conventions() language.Conventions {
	return language.Conventions{
		Extensions:      []string{".rs"},
		IsTest:          isTestPath,
		InlineTests:     inline.New,
		Settings:        []string{"cargo.toml", "rust-toolchain*", "rustfmt.toml", "clippy.toml", "deny.toml"},
		DependencyFiles: `Cargo\.toml`,
		LicenseFiles:    `Cargo\.toml`,
		PackageNames:    language.NameReaders{manifestName: crateName},
		Syntax:          map[string]language.Syntax{".rs": {Lifetimes: true, NoDefaults: true, TypedLists: true}},
	}
}

func isTestPath(f language.Path, _ []language.Path) bool {
	return f.Under(language.TestSuiteDirs...) || f.Under(language.TestHelperDirs...) || f.Under("test") ||
		f.Name == "tests.rs" || strings.HasSuffix(f.Name, "_test.rs") || strings.HasSuffix(f.Name, "_tests.rs")
}

func crateName(text string) []string {
	var crate struct{ Package struct{ Name string } }
	decodeTOML(text, &crate)
	return []string{crate.Package.Name}
}
