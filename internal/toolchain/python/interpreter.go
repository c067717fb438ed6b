package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/internal/toolchain"
)

// oldestPython is what the scripts that run in the sandbox need.
const oldestPython = ">=3.8"

type interpreter struct {
	Version, Executable, Prefix string
}

const probe = `import json, os, sys
print(json.dumps({"Version": "%d.%d.%d" % sys.version_info[:3], "Prefix": os.path.realpath(sys.base_prefix),
    "Executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable))}))`

// probed holds the interpreters that have answered, by the path that was asked.
var probed sync.Map

func describe(ctx context.Context, program string) (interpreter, bool) {
	if known, ok := probed.Load(program); ok {
		return known.(interpreter), true
	}
	var found interpreter
	out, err := toolchain.Ask(ctx, program, "-I", "-c", probe)
	if err != nil || json.Unmarshal(out, &found) != nil {
		return found, false
	}
	probed.Store(program, found)
	return found, true
}

// chooseInterpreter takes the user's python3 if the project allows it, and else
// the oldest allowed one that is installed, which its dependencies most likely
// have wheels for.
func chooseInterpreter(ctx context.Context, requires ...string) (interpreter, error) {
	requires = slices.Compact(slices.DeleteFunc(append([]string{oldestPython}, requires...), func(r string) bool { return r == "" }))
	var seen []interpreter
	allowed := func(i interpreter) bool {
		return !slices.ContainsFunc(requires, func(r string) bool { return !satisfies(i.Version, r) })
	}
	for i, program := range interpreterPaths() {
		if found, ok := describe(ctx, program); ok && i == 0 && allowed(found) {
			return found, nil
		} else if ok {
			seen = append(seen, found)
		}
	}
	if len(seen) == 0 {
		return interpreter{}, cmp.Or(ctx.Err(), errors.New("found no Python; install Python 3.8 or later and put python3 on PATH"))
	}
	slices.SortStableFunc(seen, func(a, b interpreter) int { return compareVersions(a.Version, b.Version) })
	if i := slices.IndexFunc(seen, allowed); i >= 0 {
		return seen[i], nil
	}
	var versions []string
	for _, found := range seen {
		versions = append(versions, found.Version)
	}
	return interpreter{}, fmt.Errorf("the project needs Python %s and this machine has %s; install one that fits, with `uv python install` or pyenv",
		strings.Join(requires, " and "), strings.Join(slices.Compact(versions), ", "))
}

var interpreterName = regexp.MustCompile(`^python3(\.\d+)?$`)

// interpreterPaths starts with the first python3 on PATH.
func interpreterPaths() []string {
	home, _ := os.UserHomeDir()
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, managed := range []string{
		filepath.Join(cmp.Or(os.Getenv("PYENV_ROOT"), filepath.Join(home, ".pyenv")), "versions"),
		cmp.Or(os.Getenv("UV_PYTHON_INSTALL_DIR"), filepath.Join(home, ".local/share/uv/python")),
	} {
		found, _ := filepath.Glob(filepath.Join(managed, "*", "bin"))
		folders = append(folders, found...)
	}
	var paths []string
	for _, folder := range folders {
		found, _ := filepath.Glob(filepath.Join(folder, "python3*"))
		for _, program := range found {
			if filepath.IsAbs(program) && interpreterName.MatchString(filepath.Base(program)) {
				paths = append(paths, program)
			}
		}
	}
	return paths
}

func (i interpreter) access() toolchain.Access {
	access := toolchain.Access{Env: []string{
		"PATH=" + toolchain.BuildDir + "/bin:" + venvDir + "/bin:" + toolchain.SystemPath + ":" + builderDir + "/bin",
		"VIRTUAL_ENV=" + venvDir,
		// Sets then iterate in one order, and so do test ids made from them.
		"PYTHONHASHSEED=0",
		"PIP_DISABLE_PIP_VERSION_CHECK=1",
	}}
	// A prefix can be a home folder, or hold other environments, so it is shown in parts.
	access.Show(i.Executable)
	for _, part := range []string{"lib", "lib64", "include", "ssl", "share/terminfo", "share/zoneinfo"} {
		access.Show(filepath.Join(i.Prefix, part))
	}
	// The host's packages may hold a later release of the project.
	for _, prefix := range []string{i.Prefix, "/usr", "/usr/local"} {
		found, _ := filepath.Glob(filepath.Join(prefix, "lib*", "python*", "*-packages"))
		for _, folder := range found {
			if real, err := filepath.EvalSymlinks(folder); err == nil && real == folder && !slices.Contains(access.Blank, folder) {
				access.Blank = append(access.Blank, folder)
			}
		}
	}
	return access
}

// sitePackages is where a virtual environment of this Python keeps packages.
func (i interpreter) sitePackages(environment string) string {
	return environment + "/lib/python" + i.Version[:strings.LastIndex(i.Version, ".")] + "/site-packages"
}
