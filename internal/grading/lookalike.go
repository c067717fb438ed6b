package grading

import (
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

var (
	// suiteName matches the directories in which runners look for tests.
	suiteName = regexp.MustCompile(`(?i)^(?:(?:\w+_|unit)?tests?|e2e)$`)
)

// onlyLooksLikeTest reports whether a file whose path is a test's belongs to the product, as
// an application's fixtures/ can. What the change's own tests touch never does.
func (t *trees) onlyLooksLikeTest(name string) (bool, error) {
	byConfig := (layout.Layout{}).Role(name) != layout.Test
	if t.base[name] != t.tests[name] || t.given[name].ID == "" || byConfig || all.AlwaysLoaded.MatchString(name) {
		return false, nil
	}
	folder := t.testFolder(name)
	switch {
	case folder == "": // Its name is a test's, so the patch must use it.
		used, err := t.mentioned(t.givenID, stem(name), t.isChangedSource)
		return used && t.isNew(name), err
	case t.isTest(path.Join("src", path.Base(name))):
		return false, nil
	case !t.hasFolder(folder) && suiteName.MatchString(path.Base(folder)):
		return t.mentioned(t.givenID, path.Base(folder), t.isChangedSource)
	case !t.hasFolder(folder): // No test knows of it.
		return true, nil
	case suiteName.MatchString(path.Base(folder)):
		return false, nil
	}
	// The directory is the product's if its code reads it and the tests do not.
	ofSource, err := t.mentioned(t.givenID, path.Base(folder), t.isSource)
	if err != nil || !ofSource {
		return false, err
	}
	if t.isNew(name) {
		if used, err := t.mentioned(t.givenID, stem(name), t.isChangedSource); used || err != nil {
			return used, err
		}
	}
	ofTests, err := t.mentioned(t.fixID, path.Base(folder), func(other string) bool {
		return t.layout.Role(other) == layout.Test && !strings.HasPrefix(other, folder+"/")
	})
	return !ofTests && !t.listsTestsIn(folder), err
}

// testFolder returns the outermost directory that makes a file a test, or nothing if only its name does.
func (t *trees) testFolder(name string) (folder string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.isTest(dir + "/x" + path.Ext(name)) {
			folder = dir
		}
	}
	return folder
}

// listsTestsIn reports whether a listed test's id names the directory.
func (t *trees) listsTestsIn(folder string) bool {
	for unit, names := range t.listed {
		if strings.Contains(unit+"/"+strings.Join(names, " "), folder+"/") {
			return true
		}
	}
	return false
}

func (t *trees) isSource(name string) bool { return t.layout.Role(name) == layout.Source }

func (t *trees) isChangedSource(name string) bool {
	return t.given[name] != t.base[name] && t.isSource(name)
}
