package grading

import (
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// suiteName matches the directories in which runners look for tests.
var suiteName = regexp.MustCompile(`(?i)^(?:(?:\w+_|unit)?tests?|e2e)$`)

// onlyLooksLikeTest reports whether a file whose path is a test's belongs to the product, as
// an application's fixtures/ can. What the change's own tests touch never does.
func (c chooser) onlyLooksLikeTest(name string) bool {
	byConfig := (layout.Layout{}).Role(name) != layout.Test
	if c.base[name] != c.tests[name] || c.given[name].ID == "" || byConfig || all.AlwaysLoaded.MatchString(name) {
		return false
	}
	patchUses := func(word string) bool {
		return c.mentioned(c.givenID, word, func(file string) bool {
			return c.given[file] != c.base[file] && c.suite.isSource(file)
		})
	}
	dir := c.suite.testDir(name)
	isSuiteDir := suiteName.MatchString(path.Base(dir))
	switch {
	case dir == "": // Its name is a test's, so the patch must use it.
		return c.isNew(name) && patchUses(stem(name))
	case c.suite.isTest(path.Join("src", path.Base(name))):
		return false
	case !c.fixHasDir(dir): // No test knows of the directory, though a runner may find it by its name.
		return !isSuiteDir || patchUses(path.Base(dir))
	case isSuiteDir, !c.mentioned(c.givenID, path.Base(dir), c.suite.isSource):
		return false
	case c.isNew(name) && patchUses(stem(name)):
		return true
	}
	// The product's code reads the directory, so it is the product's unless the tests read it too.
	isTestElsewhere := func(file string) bool { return c.suite.hasTestPath(file) && !strings.HasPrefix(file, dir+"/") }
	return !c.mentioned(c.fixID, path.Base(dir), isTestElsewhere) && !c.suite.listsTestsIn(dir)
}
