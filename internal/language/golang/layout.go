package golang

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/fixmine/fixmine/internal/language"
)

func (Language) Conventions() language.Conventions {
	return language.Conventions{
		Extensions:      []string{".go"},
		IsTest:          isTestPath,
		Settings:        []string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"},
		DependencyFiles: `go\.(?:mod|work)`,
		PackageNames:    language.NameReaders{"go.mod": modulePath},
		ThirdParty:      []string{"vendor"},
		Syntax: map[string]language.Syntax{
			".go": {BareFields: true, TypedLists: true, ConstantBlocks: true, CapitalsExport: true},
		},
	}
}

func isTestPath(f language.Path, _ []language.Path) bool {
	switch {
	case strings.HasSuffix(f.Name, "_test.go"):
		return true
	case f.UnderTop("vendor"):
		return false
	case f.Under(language.TestSuiteDirs...), f.Under(language.TestHelperDirs...):
		return true
	case f.Under("test", "mocks"), f.UnderTop("testing", "fixtures"):
		return true
	}
	// A package such as httptest is a product where others can import it, and a helper where they cannot.
	i := slices.Index(f.Dirs, "internal")
	return i >= 0 && slices.ContainsFunc(f.Dirs[i+1:], isHelperPackage)
}

// endsInTestByChance matches words such as latest, which do not follow the pattern of httptest.
var endsInTestByChance = regexp.MustCompile(`(^|[-_])(la|con|at|pro|de|fas|grea|shor|smar|ho|ligh|cu)t?test$`)

func isHelperPackage(dir string) bool {
	return slices.Contains([]string{"testing", "testenv", "fixtures", "mock"}, dir) ||
		strings.HasSuffix(dir, "test") && !endsInTestByChance.MatchString(dir)
}

func modulePath(text string) []string { return []string{modfile.ModulePath([]byte(text))} }
