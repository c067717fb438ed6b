package layout

import (
	"regexp"
	"slices"
	"strings"
)

var golang = conventions{
	extensions: []string{".go"},
	manifests:  []string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"},
	role:       goRole,
}

// endsInTestByChance holds the words that do not follow the pattern of httptest.
var endsInTestByChance = regexp.MustCompile(`(^|[-_])(la|con|at|pro|de|fas|grea|shor|smar|ho|ligh|cu)t?test$`)

func goRole(f file, _ []file) Role {
	switch {
	case strings.HasSuffix(f.name, "_test.go"):
		return Test
	case f.underTop("vendor"):
		return Source
	case f.under(testSuites...), f.under(testHelpers...), f.under("test", "mocks"), f.underTop("testing", "fixtures"):
		return Test
	}
	// A package such as httptest is a product where others can import it, and
	// a helper where they cannot.
	if i := slices.Index(f.folders, "internal"); i >= 0 && slices.ContainsFunc(f.folders[i+1:], isGoHelper) {
		return Test
	}
	return Source
}

func isGoHelper(folder string) bool {
	return slices.Contains([]string{"testing", "testenv", "fixtures", "mock"}, folder) ||
		strings.HasSuffix(folder, "test") && !endsInTestByChance.MatchString(folder)
}
