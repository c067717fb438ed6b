package grading

import (
	"io/fs"
	"path"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
)

// missingPackage matches how each toolchain says that it lacks a package. The first group that is set names it.
var missingPackage = regexp.MustCompile(strings.Join([]string{
	`No module named '(\w+)'`,
	`(?:no required module provides|cannot find module providing|missing go\.sum entry for module providing) package ([\w./~-]+)`,
	`(?:go: |\.go:\d+:\d+: )([\w./~-]+)@\S+: (?:missing go\.sum entry|module lookup disabled|reading file:|is explicitly required)`,
	`(?:Cannot find (?:module|package)|Failed to resolve import|Failed to load url) ['"]?(@?\w[\w./-]*)`,
	"(?:no matching package named|failed to select a version for the requirement|undeclared crate or module|unlinked crate) `([\\w-]+)",
	`offline mode and the artifact [\w.-]+:([\w.-]+):`,
	`No cached version of [\w.-]+:([\w.-]+):`,
	`(?:error: |\] )package ([\w.]+) does not exist`,
	`Class ["'](\w+\\[\w\\]+)["'] not found`,
}, "|"))

// missingDependency returns the package whose absence the output of the tests complains of, if it is
// the patch that asks for it. A module of the project's own that the patch has failed to make is none.
func missingDependency(output, patch string, base fs.FS) string {
	var added strings.Builder
	made := map[string]bool{}
	for line := range strings.Lines(patch) {
		if name, isHeader := strings.CutPrefix(strings.TrimSpace(line), "+++ b/"); isHeader {
			made[stem(name)] = true
			made[path.Base(path.Dir(name))] = true
		} else if strings.HasPrefix(line, "+") {
			added.WriteString(line)
		}
	}
	for _, match := range missingPackage.FindAllStringSubmatch(output, 100) {
		name := strings.Join(match[1:], "")
		if strings.Contains(added.String(), name) && !made[name] && !isOwn(name, base) {
			return name
		}
	}
	return ""
}

// isOwn reports whether a name is that of a package of the project's.
func isOwn(name string, base fs.FS) bool {
	for _, dir := range []string{name, "src/" + name, "src/main/java/" + path.Dir(strings.ReplaceAll(name, ".", "/"))} {
		if _, err := fs.Stat(base, dir); err == nil {
			return true
		}
	}
	goMod, _ := fs.ReadFile(base, "go.mod") // Another language has none.
	module := modfile.ModulePath(goMod)
	return module != "" && strings.HasPrefix(name+"/", module+"/")
}
