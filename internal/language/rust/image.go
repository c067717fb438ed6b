package rust

import (
	"context"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Export() language.Export {
	return language.Export{
		Base:                 func(version, _ string) string { return language.DockerLibrary + "rust:" + version },
		DebianPackages:       []string{"cargo"},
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
