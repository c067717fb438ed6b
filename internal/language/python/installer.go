package python

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// installer is uv where the user has it, and else venv with pip.
type installer struct {
	// uv is the program's path in the sandbox, and onHost where it comes from.
	uv, onHost string
}

func findInstaller(ctx context.Context, machine *language.Machine) installer {
	for _, found := range machine.Programs(ctx, "uv") {
		// A version manager's shim is a script that only works with the user's home.
		if start, err := machine.Ask(ctx, "head", "-c", "2", found); err == nil && start != "#!" {
			if machine.Image != "" {
				return installer{uv: found}
			}
			return installer{uv: "/tools/uv", onHost: found}
		}
	}
	return installer{}
}

// create makes a virtual environment. withPip is for commands from the config.
func (i installer) create(python interpreter, dir string, withPip bool) language.Command {
	argv := []string{python.Executable, "-m", "venv", dir}
	if i.uv != "" {
		argv = []string{i.uv, "venv", "--quiet", "--python", python.Executable, dir}
		if withPip {
			argv = append(argv, "--seed")
		}
	}
	return language.Command{Title: "venv " + dir, Argv: argv, Dir: sandbox.Home}
}

// pip runs a pip command on the environment at dir. It runs outside the tree,
// whose own settings for uv could name another registry.
func (i installer) pip(dir, subcommand string, args ...string) language.Command {
	argv := []string{dir + "/bin/python", "-m", "pip", subcommand, "--no-input"}
	switch {
	case i.uv != "" && subcommand == "install":
		argv = []string{i.uv, "pip", subcommand, "--python", dir, "--compile-bytecode"}
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(pipSettings()["PIP_NO_INDEX"])) {
			argv = append(argv, "--no-index")
		}
	case i.uv != "":
		argv = []string{i.uv, "pip", subcommand, "--python", dir}
	case subcommand == "uninstall":
		argv = append(argv, "--yes")
	}
	return language.Command{Title: "pip " + subcommand, Argv: append(argv, args...), Dir: sandbox.Home}
}

// uvNames maps pip's registry settings to uv's, which does not read them.
var uvNames = map[string]string{
	"PIP_INDEX_URL": "UV_INDEX_URL", "PIP_EXTRA_INDEX_URL": "UV_EXTRA_INDEX_URL", "PIP_FIND_LINKS": "UV_FIND_LINKS",
	"PIP_TRUSTED_HOST": "UV_INSECURE_HOST", "PIP_CERT": "SSL_CERT_FILE", "PIP_CLIENT_CERT": "SSL_CLIENT_CERT",
	"PIP_PROXY": "ALL_PROXY", "PIP_NO_INDEX": "", "PIP_TIMEOUT": "", "PIP_DEFAULT_TIMEOUT": "", "PIP_RETRIES": "",
}

func configHome() string {
	return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(language.Home(), ".config"))
}

// pipSettings gathers the user's registry settings from pip's files and variables.
func pipSettings() map[string]string {
	settings := map[string]string{}
	for _, name := range []string{"/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(language.Home(), ".pip/pip.conf"),
		filepath.Join(configHome(), "pip/pip.conf"), os.Getenv("PIP_CONFIG_FILE")} {
		text, _ := os.ReadFile(name) // Most of these do not exist.
		values := parseINI(string(text))
		for variable := range uvNames {
			key := normalize(strings.TrimPrefix(variable, "PIP_"))
			settings[variable] = cmp.Or(os.Getenv(variable), values["install."+key], values["global."+key], settings[variable])
		}
	}
	return settings
}

func (i installer) access() language.Access {
	access := language.NetworkAccess()
	access.Env = append(access.Env, "PIP_CACHE_DIR="+language.CacheDir+"/pip")
	settings := pipSettings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		words := strings.Fields(settings[name])
		separator := " "
		if name == "PIP_FIND_LINKS" { // pip ignores a directory that does not exist, but uv fails.
			words = slices.DeleteFunc(words, isMissingPath)
			separator = ","
		}
		access.Set(name, strings.Join(words, " "))
		if i.uv != "" && uvNames[name] != "" {
			access.Set(uvNames[name], strings.Join(words, separator))
		}
	}
	if i.uv == "" {
		return access
	}
	access.Env = append(access.Env, "UV_CACHE_DIR="+language.CacheDir+"/uv", "UV_LINK_MODE=copy", "UV_PYTHON_DOWNLOADS=never")
	access.Pass("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "UV_INSECURE_HOST",
		"UV_INDEX_STRATEGY", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_TLS_CA_STORE", "UV_HTTP_TIMEOUT", "SSL_CLIENT_CERT")
	access.LatePath = append(access.LatePath, filepath.Dir(i.uv))
	access.Show(i.onHost, i.uv)
	for _, name := range []string{os.Getenv("UV_CONFIG_FILE"), filepath.Join(configHome(), "uv/uv.toml"), "/etc/uv/uv.toml"} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			access.Set("UV_CONFIG_FILE", name)
			break
		}
	}
	return access
}

func isMissingPath(word string) bool {
	_, err := os.Stat(word)
	return filepath.IsAbs(word) && err != nil
}
