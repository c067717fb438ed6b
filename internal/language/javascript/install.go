package javascript

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
)

const (
	toolsName = "node-tools"
	// modulesName holds the node_modules of each package, by its directory. olderName
	// holds the base's, where the fix drops a dependency.
	modulesName, olderName = "node", "node-base"
	// madeLock is the name of the lock file that npm makes.
	madeLock = "package-lock.json"
)

//go:embed scripts/gather.cjs
var gatherScript string

func (s *side) installCommand() string {
	const quiet = " --ignore-scripts"
	switch {
	case s.manager == "pnpm":
		return "pnpm install --no-frozen-lockfile" + quiet
	case s.manager == "berry":
		return "yarn install --mode=skip-build"
	case s.manager == "yarn":
		return "yarn install --ignore-engines" + quiet
	case s.lock != "":
		return "npm ci" + quiet + " || npm install --legacy-peer-deps" + quiet
	default:
		const flags = " --package-lock --omit-lockfile-registry-resolved" + quiet
		return "npm install" + flags + " || npm install --legacy-peer-deps" + flags
	}
}

// gathered is what the gathering script found.
type gathered struct {
	Dependencies []string
	// Folders have a node_modules.
	Folders []string
	Lock    string
}

// Install installs the fix's dependencies. Where the base has some that the fix
// drops, its own go in the directory above, where Node.js looks next.
func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	installed := language.Installed{Commands: p.recipe.Install, Locks: map[string]string{}}
	if len(p.recipe.Install) == 0 {
		installed.Commands = []string{p.fix.installCommand()}
	}
	found, err := p.installSide(ctx, site.Last(), p.fix, modulesName, &installed)
	if err != nil {
		return installed, err
	}
	for _, dir := range found.Folders {
		modules := path.Join(dir, "node_modules")
		installed.Binds = append(installed.Binds, language.Bind{From: path.Join(p.place.InDeps(modulesName), modules), To: path.Join(p.root, modules)})
		// Vite writes its config here, and loads it with the packages around it.
		if language.HasAny(site.Root.FS(), path.Join(p.place.InSite(modulesName), modules, ".vite-temp")) {
			installed.Binds = append(installed.Binds, language.Bind{To: path.Join(p.root, modules, ".vite-temp")})
		}
	}
	if slices.ContainsFunc(p.base.declared(), func(line string) bool { return !p.fix.declares(line) }) {
		if found, err = p.installSide(ctx, site.Sides[0], p.base, olderName, &installed); slices.Contains(found.Folders, ".") {
			installed.Binds = append(installed.Binds, language.Bind{From: p.place.InDeps(olderName) + "/node_modules", To: "/node_modules"})
		}
	}
	slices.Sort(installed.Dependencies)
	installed.Dependencies = slices.Compact(installed.Dependencies)
	return installed, err
}

func (s *side) declares(line string) bool {
	name, _, _ := strings.Cut(line, " ")
	return slices.ContainsFunc(s.declared(), func(own string) bool { return strings.HasPrefix(own, name+" ") })
}

// installSide is one command, since the tree in which it installs is gone after it.
func (p *plan) installSide(ctx context.Context, shell language.Shell, s *side, name string, installed *language.Installed) (found gathered, err error) {
	if s.tool != "" {
		if err := shell.Run(ctx, language.Script("cd; npm install --global --force --prefix "+p.place.Deps(toolsName)+" "+language.Quote(s.tool))); err != nil {
			return found, err
		}
	}
	type own struct{ Name, Version, Dir string }
	job := struct {
		Into string
		Own  []own
	}{Into: p.place.Deps(name)}
	for _, m := range slices.Concat(p.base.packages, p.fix.packages) {
		job.Own = append(job.Own, own{m.Name, m.Version, path.Join(p.root, m.dir)})
	}
	description, err := json.Marshal(job)
	if err != nil {
		return found, err
	}
	script := s.installCommand()
	lockName := path.Join(name, madeLock)
	if len(p.recipe.Install) > 0 {
		script = "(" + strings.Join(p.recipe.Install, "\n); (") + "\n)"
	}
	inputs := map[string]string{"gather.cjs": gatherScript, "job.json": string(description)}
	title := script
	if lock := p.frozen.Locks[lockName]; lock != "" {
		inputs[madeLock] = lock
		script = "cp " + language.ExchangeDir + "/" + madeLock + " .; " + script
	} else if s.lock == "" && s.manager == "npm" && !p.date.IsZero() && len(p.recipe.Install) == 0 {
		script = fmt.Sprintf("(export npm_config_before=%s; %s) || { echo 'The releases of that date do not fit.'; %[2]s; }", p.date.Format(time.RFC3339), script)
	}
	command := language.Script(script + "\nnode " + language.ExchangeDir + "/gather.cjs")
	command.Title = title
	command.Inputs = inputs
	command.Output = func(r io.Reader) error { return json.NewDecoder(r).Decode(&found) }
	if err := shell.Run(ctx, command); err != nil {
		return found, err
	}
	installed.Dependencies = append(installed.Dependencies, found.Dependencies...)
	if s.lock == "" && found.Lock != "" {
		installed.Locks[lockName] = found.Lock
	}
	return found, nil
}

// Copies finds what the gathering script should have replaced by links to the tree.
func (p *plan) Copies(deps fs.FS) (folders []string) {
	for _, own := range p.base.packages {
		for _, pattern := range []string{"node*/node_modules/", "node*/node_modules/*/node_modules/", "node*/node_modules/.pnpm/*/node_modules/"} {
			found, _ := fs.Glob(deps, p.place.InDeps(pattern+own.Name))
			for _, folder := range found {
				var copied installing
				if info, err := fs.Lstat(deps, folder); own.Name != "" && err == nil && info.IsDir() &&
					json.Unmarshal([]byte(language.Text(deps, folder+"/package.json")), &copied) == nil && language.CompareVersions(copied.Version, own.Version) >= 0 {
					folders = append(folders, folder)
				}
			}
		}
	}
	return folders
}
