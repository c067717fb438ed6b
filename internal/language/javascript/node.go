package javascript

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fixmine/fixmine/internal/language"
)

type node struct{ path, version string }

var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+[\w.-]*$`)

// allows takes a range that it cannot read for any version.
func allows(wanted, version string) bool {
	constraint, badRange := semver.NewConstraint(wanted)
	parsed, badVersion := semver.NewVersion(version)
	return badRange != nil || badVersion != nil || constraint.Check(parsed)
}

// chooseNode takes the major version that is recorded, if any, or else the one on
// PATH if the project allows it, or else the oldest allowed one that is installed.
func chooseNode(ctx context.Context, machine *language.Machine, wanted, recorded string) (node, error) {
	var all []node
	for _, program := range machine.Programs(ctx, "node", `"${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node`, `"$HOME"/.volta/tools/image/node/*/bin/node`,
		`"$HOME"/.local/share/fnm/node-versions/*/installation/bin/node`, `"$HOME"/.local/share/mise/installs/node/*/bin/node`, `"$HOME"/.asdf/installs/nodejs/*/bin/node`) {
		out, err := machine.Ask(ctx, program, "-p", "process.execPath + '\\n' + process.versions.node")
		if real, version, _ := strings.Cut(out, "\n"); err == nil {
			all = append(all, node{real, version})
		}
	}
	if len(all) == 0 {
		return node{}, errors.New("found no Node.js; install version 20 or later and put it on PATH")
	}
	slices.SortStableFunc(all[1:], func(a, b node) int { return language.CompareVersions(a.version, b.version) })
	if i := slices.IndexFunc(all, func(n node) bool { return language.Major(n.version) == language.Major(recorded) }); i >= 0 {
		return all[i], nil
	} else if i := slices.IndexFunc(all, func(n node) bool { return allows(wanted, n.version) }); i >= 0 {
		return all[i], nil
	} else if language.CompareVersions(wanted, all[0].version) < 0 {
		return all[0], nil // The range is only out of date.
	}
	return node{}, fmt.Errorf("the project needs Node.js %s and this machine has %s; install one that fits, as with nvm", language.Summary(wanted), all[0].version)
}

func (n node) prefix() string { return path.Dir(path.Dir(n.path)) }

func (n node) access(machine *language.Machine, dir string, place language.Place) language.Access {
	access := language.Access{Path: []string{dir + "/node_modules/.bin", place.Deps(toolsName) + "/bin", path.Dir(n.path)}, Env: []string{
		"CI=true", "NO_UPDATE_NOTIFIER=1", "npm_config_update_notifier=false", "npm_config_fund=false", "npm_config_audit=false",
		// A test that installs something then fails at once, and not after its retries.
		"npm_config_offline=true",
		// The managers must not look for another version of themselves, or install before a script.
		"npm_config_manage_package_manager_versions=false", "npm_config_verify_deps_before_run=false", "pnpm_config_verify_deps_before_run=false",
		"npm_config_engine_strict=false", "COREPACK_ENABLE_STRICT=0", "YARN_IGNORE_PATH=1", "YARN_NODE_LINKER=node-modules", "TURBO_TELEMETRY_DISABLED=1", "NX_DAEMON=false",
	}}
	// Of the packages installed beside it, any may be a later release of the project.
	for _, part := range []string{"bin", "include", "lib/node_modules/npm"} {
		machine.Show(&access, path.Join(n.prefix(), part))
	}
	libraries, _ := filepath.Glob(path.Join(n.prefix(), "lib", "libnode.so*"))
	if len(libraries) > 0 {
		machine.Show(&access, path.Join(n.prefix(), "lib"))
	}
	return access
}

// registrySetting matches the lines of an .npmrc that say where packages are, and hold no token.
var registrySetting = regexp.MustCompile(`(?m)^\s*((?:@[\w.-]+:)?registry|cafile|strict-ssl|proxy|https-proxy|noproxy)\s*=\s*(\S+)`)

func installAccess(n node) language.Access {
	access := language.NetworkAccess()
	access.Env = append(access.Env, "npm_config_offline=false", "npm_config_cache="+language.CacheDir+"/npm", "npm_config_store_dir="+language.CacheDir+"/pnpm",
		"npm_config_package_import_method=copy", "YARN_CACHE_FOLDER="+language.CacheDir+"/yarn", "YARN_ENABLE_IMMUTABLE_INSTALLS=false", "npm_config_nodedir="+n.prefix(),
		// These download browsers, which would have no network to test with.
		"PUPPETEER_SKIP_DOWNLOAD=1", "PUPPETEER_SKIP_CHROMIUM_DOWNLOAD=1", "CYPRESS_INSTALL_BINARY=0", "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD=1", "HUSKY=0")
	var settings string
	for _, name := range []string{path.Join(n.prefix(), "etc/npmrc"), filepath.Join(language.Home(), ".npmrc"), os.Getenv("NPM_CONFIG_USERCONFIG")} {
		text, _ := os.ReadFile(name) // Most of these do not exist.
		settings += string(text) + "\n"
	}
	for _, name := range []string{"NPM_CONFIG_REGISTRY", "npm_config_registry"} {
		if value := os.Getenv(name); value != "" {
			settings += "registry=" + value + "\n"
		}
	}
	for _, setting := range registrySetting.FindAllStringSubmatch(settings, -1) {
		if access.Set("npm_config_"+setting[1], setting[2]); setting[1] == "registry" {
			access.Set("YARN_NPM_REGISTRY_SERVER", setting[2])
		}
	}
	return access
}
