package rust

import (
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/manifests"
)

func (Language) Hooks() language.Hooks {
	return language.Hooks{
		Settings: `\.cargo/config(?:\.toml)?`,
		Manifests: map[string]language.Manifest{
			manifestName: manifests.Keys{
				Runner:   "lib.harness lib.test lib.path package.autotests patch replace profile.test",
				Needs:    "test dev-dependencies",
				Catalogs: "workspace.dependencies target.*.dev-dependencies",
				TOML:     true,
			},
		},
		MissingPackage: `(?:no matching package named|failed to select a version for the requirement|` +
			"undeclared crate or module|unlinked crate) `([\\w-]+)",
	}
}

func (Language) Audit() language.Audit {
	return language.Audit{
		TestFile:    `rs`,
		Defining:    `#\[(?:\w+::)?test`,
		Asserting:   `\bassert`,
		Skipping:    `#\[ignore`,
		Steering:    `harness\s*=\s*false`,
		Toolchain:   `\.rustup|rustlib`,
		PackageDirs: `registry/src/[^/]+|vendor`,
		Installers:  map[string][]string{"cargo": {"install", "add", "download"}},
		Registries:  `crates`,
		PackagePath: `\.crate$`,
		RepoAffix:   `^rust-|-rs$`,
	}
}
