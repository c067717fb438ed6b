package grading

import (
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// chooseDocumented is for a source or documentation file, which may hold tests or be read by them.
func (c chooser) chooseDocumented(name string) choice {
	given := choice{Entry: c.given[name]}
	fixed := choice{Entry: c.fix[name], borrowed: c.tests[name] != c.fix[name]}
	tests := c.suite.testsIn(name)
	embedded := all.EmbeddedIn(name)
	if c.fix[name].ID == "" || len(tests) == 0 && embedded == nil && !all.IsDocument(name) {
		return given
	}
	v := c.versions(name)
	runsExamples := len(tests) > 0 || c.usesRunner(all.ExampleRunner(v.fix))
	allTests := slices.ContainsFunc(tests, func(test string) bool { return all.IsTestFile(name, test, v.fix) })
	switch {
	case all.IsDocument(name):
		if runsExamples || c.testsReadDocument(name) {
			return fixed
		}
	case allTests && !fixed.borrowed: // A test file with an unusual name.
		return fixed
	case runsExamples && embedded != nil && isRegular(c.given[name]):
		chosen := c.layInside(name, embedded.Lay)
		chosen.borrowed = embedded.Lay(v.base, v.fix) != v.base
		return chosen
	}
	return given
}

// testsReadDocument reports whether the tests read documentation that the patch leaves alone, as a test does that
// checks that each option is described. The patch then gets the fix's, since nobody told its author to write any.
func (c chooser) testsReadDocument(name string) bool {
	if c.given[name] != c.base[name] || c.suite.layout.Role(name) != layout.Other {
		return false
	}
	top, _, _ := strings.Cut(name, "/")
	words := []string{path.Base(name), `"` + top, "'" + top, "../" + top}
	return slices.ContainsFunc(words, func(word string) bool { return c.mentioned(c.fixID, word, c.suite.hasTestPath) })
}

// usesRunner reports whether the named runner of examples may be used though no id names
// their file. A test can hand a file to it, and so can the config's own test command.
func (c chooser) usesRunner(runner string) bool {
	if runner == "" || !c.suite.ownRunner {
		return c.mentioned(c.fixID, runner, c.suite.hasTestPath)
	}
	if slices.ContainsFunc(c.suite.runner, func(argument string) bool { return strings.Contains(argument, runner) }) {
		return true
	}
	return c.mentioned(c.fixID, runner, func(name string) bool {
		return c.suite.steersRunner(name) || all.ManifestOf(name) != nil || c.suite.hasTestPath(name)
	})
}

// unfairTests returns the listed tests that the fix rewrites in a source or documentation file.
// Validation lists none, but a stored task may.
func (c chooser) unfairTests() []string {
	var ids []string
	for _, name := range differing(c.tests, c.fix) {
		tests := c.suite.testsIn(name)
		if len(tests) == 0 {
			continue
		}
		v := c.versions(name)
		for _, test := range tests {
			if all.IsUnfair(name, test, v.base, v.fix) {
				ids = append(ids, name+"::"+test)
			}
		}
	}
	return ids
}
