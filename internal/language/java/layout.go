package java

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Conventions() language.Conventions {
	return language.Conventions{
		Extensions: []string{".java", ".kt", ".groovy"},
		IsTest:     isTestPath,
		Settings: []string{
			"pom.xml", "*.gradle", "*.gradle.kts", "gradle*.properties", "*.versions.toml", "*.lockfile",
			"gradlew*", "mvnw*", "gradle-wrapper.jar",
		},
		DependencyFiles: `pom\.xml|build\.gradle.*`,
		PackageNames:    packageNames,
		Byproducts:      `(?:^|/)\.gradle/|\.class$`,
		Syntax:          map[string]language.Syntax{".java": {BareMethods: true}},
	}
}

// isTestPath goes by the source set. What is under src/main is shipped, whatever its package is called.
func isTestPath(f language.Path, _ []language.Path) bool {
	sourceSet := ""
	if i := slices.Index(f.Dirs, "src"); i >= 0 && i+1 < len(f.Dirs) {
		sourceSet = f.Dirs[i+1]
	}
	if sourceSet == "main" {
		return false
	}
	return strings.Contains(sourceSet, "test") || f.UnderTop("test") || f.UnderTop(language.TestSuiteDirs...)
}

func packageNames(tree fs.FS, file string) []string {
	if path.Base(file) != "pom.xml" {
		return nil
	}
	document := etree.NewDocument()
	document.ReadSettings.Permissive = true                // Maven also takes HTML's entities.
	_ = document.ReadFromString(language.Text(tree, file)) // The name may come before the mistake.
	if document.Root() == nil {
		return nil
	}
	return []string{childText(document.Root(), "artifactId")}
}
