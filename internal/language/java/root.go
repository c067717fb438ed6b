package java

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var buildNames = []string{"pom.xml", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// Root is the outermost build that has the nearest one among its modules.
func (Language) Root(tree fs.FS, dir string) (string, bool) {
	builds := language.Above(tree, dir, buildNames...)
	if len(builds) == 0 {
		return ".", false
	}
	root := builds[0]
	for _, outer := range builds[1:] {
		if includes(tree, outer, root) {
			root = outer
		}
	}
	return root, true
}

// includes reports whether the build in the directory inner is a part of that in outer.
func includes(tree fs.FS, outer, inner string) bool {
	dirs := strings.Split(strings.TrimPrefix(inner, outer+"/"), "/")
	if slices.Contains(dirs, "src") || slices.Contains(dirs, "buildSrc") {
		return true // It is a fixture, or the build's own logic.
	}
	if language.HasAny(tree, path.Join(outer, "pom.xml")) {
		return hasModule(tree, outer, inner, map[string]bool{})
	}
	isGradleRoot := language.HasAny(tree, inner+"/settings.gradle", inner+"/settings.gradle.kts")
	return !isGradleRoot && language.HasAny(tree, inner+"/build.gradle", inner+"/build.gradle.kts")
}

// hasModule follows the modules of the Maven project in dir.
func hasModule(tree fs.FS, dir, wanted string, seen map[string]bool) bool {
	if dir == wanted {
		return true
	}
	if seen[dir] {
		return false
	}
	seen[dir] = true
	pom, err := readXML(language.Text(tree, path.Join(dir, "pom.xml")))
	if err != nil {
		return true // Maven may read more than this parser does, and most builds have one root.
	}
	for _, list := range []string{"*/modules/module", "*/profiles/profile/modules/module", "*/subprojects/subproject"} {
		for _, module := range pom.FindElements(list) {
			name := strings.TrimSuffix(textAt(module, "."), "/pom.xml")
			if hasModule(tree, path.Join(dir, name), wanted, seen) {
				return true
			}
		}
	}
	return false
}
