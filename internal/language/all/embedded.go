package all

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// EmbeddedIn returns nil unless the file is code that can hold embedded tests.
func EmbeddedIn(file string) *language.EmbeddedTests {
	for _, hooks := range Hooks {
		if hooks.Embedded != nil && hooks.Embedded.InFile(file) {
			return hooks.Embedded
		}
	}
	return nil
}

// ExampleRunner returns the name of what could run the examples in a text, or "" if it has none.
func ExampleRunner(text string) string {
	for _, hooks := range Hooks {
		if e := hooks.Embedded; e != nil && e.Prompt != "" && strings.Contains(text, e.Prompt) {
			return e.Runner
		}
	}
	return ""
}

// IsDocument reports whether a file is documentation, which a runner can take as one test.
func IsDocument(file string) bool {
	return slices.Contains([]string{".rst", ".md", ".markdown", ".txt"}, path.Ext(file))
}

// IsTestFile reports whether a test of that name shows all of its file to be tests, whatever the file is called.
func IsTestFile(file, test, source string) bool {
	// A runner names the examples of a text after its file.
	if EmbeddedIn(file) == nil && (IsDocument(file) || test == path.Base(file)) {
		return true
	}
	return slices.ContainsFunc(Hooks, func(h language.Hooks) bool {
		return h.IsTestFile != nil && h.IsTestFile(file, test, source)
	})
}

var lineNumber = regexp.MustCompile(`^line:\d+`)

// IsUnfair reports whether a test that is defined in a source or documentation file cannot judge other patches than
// the fix. That is so when the fix rewrites it, since it then describes the fix and nobody is told, and when it is
// named after a line, which any patch moves.
func IsUnfair(file, test, before, after string) bool {
	embedded := EmbeddedIn(file)
	switch {
	case embedded == nil:
		return IsTestFile(file, test, after) && before != after
	case lineNumber.MatchString(test):
		return true
	case !embedded.Has(file, test, after):
		return before != after
	}
	return embedded.Text(test, before) != embedded.Text(test, after)
}
