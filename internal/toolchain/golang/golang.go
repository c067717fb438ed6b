// Package golang is the toolchain for Go: modules, workspaces and vendoring,
// tested with `go test -json`.
package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/task"
)

// Toolchain implements [toolchain.Toolchain].
type Toolchain struct{}

func (Toolchain) Language() string        { return "go" }
func (Toolchain) Claims(file string) bool { return path.Ext(file) == ".go" }
func (Toolchain) Marks(tree fs.FS) bool   { return toolchain.HasAny(tree, "go.mod", "go.work") }

func (Toolchain) Installed(ctx context.Context) (string, error) {
	host, err := findHost(ctx)
	return host.version() + " at " + host.GOROOT, err
}

// host is the part of `go env` that matters to the sandbox.
type host struct {
	GOROOT, GOVERSION                                             string
	GOPROXY, GONOPROXY, GOPRIVATE, GOSUMDB, GONOSUMDB, GOINSECURE string
}

func findHost(ctx context.Context) (host, error) {
	var found host
	out, err := toolchain.Ask(ctx, "go", "env", "-json",
		"GOROOT", "GOVERSION", "GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE")
	if err != nil {
		return found, fmt.Errorf("%w; install Go and put it on PATH", err)
	}
	return found, json.Unmarshal(out, &found)
}

// version leaves out the experiments that GOVERSION can end with.
func (h host) version() string {
	name, _, _ := strings.Cut(h.GOVERSION, " ")
	return name
}

type plan struct {
	facts     toolchain.Facts
	recipe    task.Recipe
	base, fix *side
	// vendored holds the files that the fix adds or changes in vendor folders.
	vendored map[string]string
}

func (Toolchain) Plan(ctx context.Context, project toolchain.Project) (toolchain.Plan, error) {
	host, err := findHost(ctx)
	if err != nil {
		return nil, err
	}
	base, baseErr := readSide(project.Base)
	fix, fixErr := readSide(project.Fix)
	if err := cmp.Or(baseErr, fixErr); err != nil {
		return nil, err
	}
	if len(fix.modules) == 0 {
		return nil, errors.New("no go.mod covers a test; fixmine needs a Go module")
	}
	oldest := slices.MinFunc(fix.modules, func(a, b module) int { return version.Compare(a.goVersion(), b.goVersion()) })
	if version.IsValid(host.version()) && version.Compare(oldest.goVersion(), host.version()) > 0 {
		return nil, fmt.Errorf("the project needs %s and this machine has %s; put a newer Go on PATH", oldest.goVersion(), host.version())
	}
	p := &plan{recipe: project.Recipe, base: base, fix: fix}
	p.facts = toolchain.Facts{
		ToolchainVersion:    host.version(),
		Manifests:           toolchain.Digests(base.manifests, fix.manifests),
		ChangesDependencies: !slices.Equal(base.requirements(), fix.requirements()),
		TestCommand:         p.testCommand() + " " + strings.Join(testFlags, " ") + " ./...",
		Detected:            task.Recipe{Install: []string{downloadCommand}, Test: p.testCommand()},
		Access:              host.access(),
		InstallAccess:       host.installAccess(),
	}
	if len(p.facts.Manifests) > 1 {
		p.vendored, err = changedVendorFiles(project, fix)
	}
	return p, err
}

func (h host) access() toolchain.Access {
	access := toolchain.Access{Env: []string{
		"PATH=" + h.GOROOT + "/bin:" + toolchain.DepsDir + "/bin:" + toolchain.SystemPath,
		"GOTOOLCHAIN=local",
		"GOFLAGS=-buildvcs=false",
		"GOCACHE=" + toolchain.CacheDir + "/go-build",
		"GOMODCACHE=" + toolchain.DepsDir + "/mod",
		// The dependencies serve as their own proxy, so `go get` finds them offline.
		"GOPROXY=file://" + toolchain.DepsDir + "/mod/cache/download",
		"GOSUMDB=off",
	}}
	access.Show(h.GOROOT)
	return access
}

func (h host) installAccess() toolchain.Access {
	access := toolchain.NetworkAccess()
	access.Env = append(access.Env,
		"GOFLAGS=-buildvcs=false -modcacherw",
		"GOMODCACHE="+toolchain.CacheDir+"/mod",
		"GOBIN="+toolchain.DepsDir+"/bin")
	access.Set("GOPROXY", h.GOPROXY)
	access.Set("GONOPROXY", h.GONOPROXY)
	access.Set("GOPRIVATE", h.GOPRIVATE)
	access.Set("GOSUMDB", h.GOSUMDB)
	access.Set("GONOSUMDB", h.GONOSUMDB)
	access.Set("GOINSECURE", h.GOINSECURE)
	return access
}

func (p *plan) Facts() toolchain.Facts { return p.facts }

// Build has nothing to do: `go test` builds what it runs.
func (p *plan) Build(context.Context, toolchain.Shell, fs.FS) error { return nil }

func (p *plan) UnitOfFile(file string) (string, bool) {
	if !strings.HasSuffix(file, "_test.go") || slices.ContainsFunc(strings.Split(file, "/"), ignored) {
		return "", false
	}
	owner, ok := p.fix.moduleOfFile(file)
	if !ok {
		return "", false
	}
	return path.Join(owner.path(), strings.TrimPrefix(path.Dir(file)+"/", owner.dir+"/")), true
}
