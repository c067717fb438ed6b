package java

import (
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Conventions() language.Conventions {
	return language.Conventions{
		Extensions: extensions,
		IsTest:     isTestPath,
		Settings: []string{
			"pom.xml", "*.gradle", "*.gradle.kts", "gradle*.properties", "*.versions.toml", "*.lockfile",
			"gradlew*", "mvnw*", "gradle-wrapper.jar",
		},
		DependencyFiles: `pom\.xml|build\.gradle.*`,
		PackageNames:    language.NameReaders{"pom.xml": artifactID},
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

func artifactID(text string) []string {
	pom, _ := readXML(text) // The name may come before the mistake.
	return []string{textAt(pom, "*/artifactId")}
}
