package rust

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
)

const (
	// cargoName holds the vendored crates, and the config that points to them. All projects share
	// those, since cargo reads one config. What is built of them is each project's own.
	cargoName     = "cargo"
	cargoDir      = language.DepsDir + "/" + cargoName
	vendorCommand = "cargo vendor --no-delete --versioned-dirs --respect-source-config " + cargoDir + "/vendor"
)

// vendorScript keeps the config that cargo prints, and hands the lock file on.
const vendorScript = `mkdir -p ` + cargoDir + `/config
` + vendorCommand + ` >>` + cargoDir + `/config/all 2>/tmp/vendor.log || { tail -n 30 /tmp/vendor.log; exit 1; }
cp Cargo.lock ` + language.OutputFile

// prebuildScript empties the project's own files first, so that none of its code is
// in what every commit and every agent gets. What does not build here is built later.
const prebuildScript = `find . -name '*.rs' -type f -exec sh -c 'for file; do echo "fn main() { }" >"$file"; done' sh {} +
export CARGO_HOME="$HOME/.cargo" CARGO_NET_OFFLINE=true
mkdir -p "$CARGO_HOME"; cp ` + cargoDir + `/config/config.toml "$CARGO_HOME"
`

func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	installed := language.Installed{
		Commands: append(slices.Clone(p.recipe.Install), vendorCommand), Locks: map[string]string{},
		// Cargo looks for its config in every directory above the project.
		Binds: []language.Bind{{From: cargoName + "/config", To: "/.cargo"}},
	}
	for i, shell := range site.Sides {
		if err := language.RunScripts(ctx, shell, p.recipe.Install); err != nil {
			return installed, err
		}
		command := language.Script(vendorScript)
		name := []string{"Cargo.lock", "fix/Cargo.lock"}[i]
		if lock := p.frozen.Locks[name]; lock != "" {
			command = language.Script("cp " + language.ExchangeDir + "/Cargo.lock .\n" + vendorScript)
			command.Inputs = map[string]string{"Cargo.lock": lock}
		}
		// Without a lock file, this keeps to releases that the compiler can build.
		command.Title = "cargo vendor"
		command.Env = []string{"CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback"}
		command.Output = func(r io.Reader) error {
			lock, err := io.ReadAll(r)
			if ![]*side{p.base, p.fix}[i].locked {
				installed.Locks[name] = string(lock)
			}
			return err
		}
		if err := shell.Run(ctx, command); err != nil {
			return installed, err
		}
	}
	dir := path.Join(language.SiteDeps, cargoName)
	if err := site.Root.WriteFile(dir+"/config/config.toml", []byte(distinctSections(language.Text(site.Root.FS(), dir+"/config/all"))), 0o644); err != nil {
		return installed, err
	}
	crates, _ := fs.ReadDir(site.Root.FS(), dir+"/vendor") // A project with no dependency has none.
	for _, crate := range crates {
		installed.Dependencies = append(installed.Dependencies, crate.Name())
	}
	if len(crates) == 0 {
		return installed, nil
	}
	keep := fmt.Sprintf("mkdir -p %[2]s; [ ! -d %[1]s ] || cp -pPR %[1]s %[2]s", p.targetDir(), p.place.Deps(cargoName))
	prebuild := language.Script(prebuildScript + p.buildCommand() + " >/dev/null 2>&1 || true\n" + keep)
	prebuild.Title = "building the dependencies"
	return installed, site.Last().Run(ctx, prebuild)
}

var section = regexp.MustCompile(`(?m)^\[source\..*\n(?:[a-z].*\n?)*`)

// distinctSections joins the configs of both sides.
func distinctSections(text string) (joined string) {
	for _, found := range slices.Compact(slices.Sorted(slices.Values(section.FindAllString(text, -1)))) {
		joined += language.Redact(found) + "\n"
	}
	return joined
}

// Copies finds the project's crates that came from a registry at a later version.
func (p *plan) Copies(deps fs.FS) (folders []string) {
	for _, m := range p.base.crates {
		if m.Package == nil {
			continue
		}
		found, _ := fs.Glob(deps, cargoName+"/vendor/"+m.Package.Name+"-[0-9]*")
		for _, folder := range found {
			version := path.Base(folder)[len(m.Package.Name):]
			if language.CompareVersions(version, p.base.inherited(m, func(p packageKeys) any { return p.Version })) > 0 {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
