package rust

import "github.com/fixmine/fixmine/internal/language"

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
