package python

import (
	"context"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Export() language.Export {
	return language.Export{
		Base:           func(version, _ string) string { return language.DockerLibrary + "python:" + version },
		DebianPackages: []string{"python3", "python3-dev", "python3-venv"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries:           []string{"pypi.org", "pypi.python.org", "files.pythonhosted.org"},
		PublicDomains:        []string{"pypi.org", "pythonhosted.org", "python.org", "pytorch.org"},
		Variables:            `PIP_.*|UV_(?:DEFAULT_|EXTRA_)?INDEX.*|UV_INSECURE_HOST|UV_CONFIG_FILE|SSL_CLIENT_CERT`,
		CertificateVariables: []string{"REQUESTS_CA_BUNDLE", "PIP_CERT"},
		Gather:               gatherSettings,
	}
}

func gatherSettings(_ context.Context, settings language.NetworkSettings) {
	config := configHome()
	settings.TakeFile("PIP_CONFIG_FILE", os.Getenv("PIP_CONFIG_FILE"),
		config+"/pip/pip.conf", language.Home()+"/.pip/pip.conf", "/etc/pip.conf")
	settings.TakeFile("UV_CONFIG_FILE", os.Getenv("UV_CONFIG_FILE"), config+"/uv/uv.toml", "/etc/uv/uv.toml")
}
