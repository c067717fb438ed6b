package grading

import (
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/task"
)

// suite tells a task's tests from its other files, by their paths.
type suite struct {
	layout layout.Layout
	// ownRunner says that the tests are run by the config's own command.
	ownRunner bool
	// changed are the paths that the real change touches, and runner those that the config's test command names.
	changed, runner []string
	// listed holds the names of the listed tests, by unit.
	listed map[string][]string
}

func newSuite(t task.Task, roles layout.Layout, testCommand string, changed []string) suite {
	s := suite{layout: roles, ownRunner: hasOwnRunner(t), changed: changed, listed: map[string][]string{}}
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|'\"=", r) }
	for _, word := range strings.FieldsFunc(testCommand, isSeparator) {
		s.runner = append(s.runner, path.Clean(word))
	}
	for _, id := range slices.Concat(t.FailToPass, t.PassToPass) {
		unit, name, _ := strings.Cut(id, "::")
		s.listed[unit] = append(s.listed[unit], name)
	}
	return s
}

// hasOwnRunner reports whether a task's tests are run by the config's own command.
func hasOwnRunner(t task.Task) bool { return t.Language == (custom.Language{}).Name() }

// isTest judges a file as mining would, if the change had touched it too.
func (s suite) isTest(name string) bool {
	return s.layout.Roles(append([]string{name}, s.changed...))[0] == layout.Test
}

func (s suite) hasTestPath(name string) bool { return s.layout.Role(name) == layout.Test }

func (s suite) isSource(name string) bool { return s.layout.Role(name) == layout.Source }

// steersRunner reports whether a file is the runner's own, or one of its settings.
func (s suite) steersRunner(name string) bool {
	return slices.Contains(s.runner, name) || all.Settings.MatchString(name)
}

// testsIn returns the names of the listed tests that a file defines. The ids of the config's own runner name no file.
func (s suite) testsIn(name string) []string {
	if s.ownRunner {
		return nil
	}
	return s.listed[name]
}

// testDir returns the outermost directory that makes a file a test, or nothing if only its name does.
func (s suite) testDir(name string) string {
	outermost := ""
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if s.isTest(dir + "/x" + path.Ext(name)) {
			outermost = dir
		}
	}
	return outermost
}

// listsTestsIn reports whether a listed test's id names the directory.
func (s suite) listsTestsIn(dir string) bool {
	for unit, names := range s.listed {
		if strings.Contains(unit+"/"+strings.Join(names, " "), dir+"/") {
			return true
		}
	}
	return false
}
