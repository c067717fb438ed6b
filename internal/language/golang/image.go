package golang

import (
	"context"
	"encoding/json"
	"maps"
	"os"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Export() language.Export {
	return language.Export{
		Base:           func(version, _ string) string { return language.DockerLibrary + "golang:" + version },
		DebianPackages: []string{"golang-go"},
	}
}

func (Language) Network() language.Network {
	return language.Network{
		Registries: []string{
			"proxy.golang.org", "sum.golang.org", "go.dev", "golang.org", "dl.google.com", "storage.googleapis.com",
		},
		PublicDomains: []string{"golang.org", "go.dev"},
		Gather: func(ctx context.Context, settings language.NetworkSettings) {
			maps.Copy(settings.Env, proxySettings(ctx))
		},
	}
}

var proxyVariables = []string{"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE"}

// proxySettings asks the host's go command, which also knows what `go env -w` has set.
func proxySettings(ctx context.Context) map[string]string {
	settings := map[string]string{}
	for _, name := range proxyVariables {
		settings[name] = os.Getenv(name)
	}
	argv := append([]string{"go", "env", "-json"}, proxyVariables...)
	out, _ := new(language.Machine).Ask(ctx, argv...) // A host that uses images may have no Go.
	_ = json.Unmarshal([]byte(out), &settings)
	return settings
}
