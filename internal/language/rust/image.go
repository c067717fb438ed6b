package rust

import (
	"context"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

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
