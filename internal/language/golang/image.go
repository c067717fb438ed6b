package golang

import (
	"context"
	"encoding/json"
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
		Gather:        gatherSettings,
	}
}

// gatherSettings asks the go command, which also knows what `go env -w` has set.
func gatherSettings(ctx context.Context, settings language.NetworkSettings) {
	names := []string{"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE"}
	for _, name := range names {
		settings.Env[name] = os.Getenv(name)
	}
	argv := append([]string{"go", "env", "-json"}, names...)
	out, _ := new(language.Machine).Ask(ctx, argv...) // The machine may have no Go.
	_ = json.Unmarshal([]byte(out), &settings.Env)
}
