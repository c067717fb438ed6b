// Package golang installs Go projects, with their workspaces and vendor directories, and tests them with `go test -json`.
package golang

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"

	"github.com/fixmine/fixmine/internal/language"
)

// Language implements [language.Language].
type Language struct{}

func (Language) Name() string            { return "go" }
func (Language) Claims(file string) bool { return path.Ext(file) == ".go" }

func (Language) ManifestNames() []string { return []string{"go.mod"} }
func (Language) Programs() []string      { return []string{"go"} }

// Root is always the repository's: the plan knows all of its modules.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	return ".", len(language.Above(tree, dir, "go.mod", "go.work")) > 0
}

func (Language) Image(fs.FS) string { return language.DockerLibrary + "golang:1.26" }

func (Language) Installed(ctx context.Context, machine *language.Machine) (string, error) {
	found, err := findGo(ctx, machine)
	return found.version + " at " + found.root, err
}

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
