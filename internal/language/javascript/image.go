package javascript

import (
	"cmp"
	"context"
	"os"
	"regexp"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Export() language.Export {
	return language.Export{
		Base:           func(version, _ string) string { return language.DockerLibrary + "node:" + version },
		DebianPackages: []string{"nodejs", "npm"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries: []string{
			"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org",
		},
		PublicDomains:        []string{"npmjs.org", "npmjs.com", "yarnpkg.com", "nodejs.org"},
		Variables:            `(?i:npm_config_registry)`,
		CertificateVariables: []string{"NODE_EXTRA_CA_CERTS"},
		Gather:               gatherSettings,
	}
}

// withheldSetting matches the lines of an .npmrc that no install gets.
var withheldSetting = regexp.MustCompile(`(?im)^.*(?:_auth|_password|cafile).*$`)

func gatherSettings(_ context.Context, settings language.NetworkSettings) {
	npmrc := cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), language.Home()+"/.npmrc")
	if text, err := os.ReadFile(npmrc); err == nil {
		settings.Files["NPM_CONFIG_USERCONFIG"] = withheldSetting.ReplaceAll(text, nil)
	}
}
