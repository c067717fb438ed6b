package grading

import (
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// chooseDocumented is for a source or documentation file, which may hold tests or be read by them.
func (t *trees) chooseDocumented(name string) (choice, error) {
	given := choice{Entry: t.given[name]}
	fixed := choice{Entry: t.fix[name], borrowed: t.tests[name] != t.fix[name]}
	tests := t.testsIn(name)
	embedded := all.EmbeddedIn(name)
	if t.fix[name].ID == "" || len(tests) == 0 && embedded == nil && !all.IsDocument(name) {
		return given, nil
	}
	v, err := t.versions(name)
	if err != nil {
		return given, err
	}
	runsExamples := len(tests) > 0
	if runner := all.ExampleRunner(v.fix); !runsExamples && runner != "" {
		if runsExamples, err = t.runsExamples(runner); err != nil {
			return given, err
		}
	}
	allTests := slices.ContainsFunc(tests, func(test string) bool { return all.IsTestFile(name, test, v.fix) })
	switch {
	case all.IsDocument(name) && runsExamples:
		return fixed, nil
	case all.IsDocument(name):
		return t.chooseReadDocument(name, given, fixed)
	case allTests && !fixed.borrowed: // A test file with an unusual name.
		return fixed, nil
	case runsExamples && embedded != nil && isRegular(t.given[name]):
		c, err := t.layInside(name, embedded.Lay)
		c.borrowed = embedded.Lay(v.base, v.fix) != v.base
		return c, err
	}
	return given, nil
}

// chooseReadDocument gives a patch the fix's documentation where the tests read it, as one does that
// checks that each option is described. Nobody has told the patch's author to write it.
func (t *trees) chooseReadDocument(name string, given, fixed choice) (choice, error) {
	if t.given[name] != t.base[name] || t.layout.Role(name) != layout.Other {
		return given, nil
	}
	top, _, _ := strings.Cut(name, "/")
	for _, word := range []string{path.Base(name), `"` + top, "'" + top, "../" + top} {
		if read, err := t.testsMention(word); read || err != nil {
			return fixed, err
		}
	}
	return given, nil
}

// runsExamples reports whether examples may be run though no id names their file. A test can
// hand a file to the examples' runner, which word names, and so can the config's own runner.
func (t *trees) runsExamples(word string) (bool, error) {
	if t.task.Language != (custom.Language{}).Name() {
		return t.testsMention(word)
	}
	if slices.ContainsFunc(t.runner, func(argument string) bool { return strings.Contains(argument, word) }) {
		return true, nil
	}
	return t.mentioned(t.fixID, word, func(name string) bool {
		steers := slices.Contains(t.runner, name) || all.Settings.MatchString(name) || all.ManifestOf(name) != nil
		return steers || t.layout.Role(name) == layout.Test
	})
}

func (t *trees) testsMention(word string) (bool, error) {
	return t.mentioned(t.fixID, word, func(name string) bool { return t.layout.Role(name) == layout.Test })
}

// testsIn returns the names of the listed tests that a file defines. The ids of the config's own runner name no file.
func (t *trees) testsIn(name string) []string {
	if t.task.Language == (custom.Language{}).Name() {
		return nil
	}
	return t.listed[name]
}

// unfairTests returns the listed tests that the fix rewrites in a source or documentation file.
// Validation lists none, but a stored task may.
func (t *trees) unfairTests() (ids []string, err error) {
	for _, name := range differing(t.tests, t.fix) {
		if len(t.testsIn(name)) == 0 {
			continue
		}
		v, err := t.versions(name)
		if err != nil {
			return nil, err
		}
		for _, test := range t.testsIn(name) {
			if all.IsUnfair(name, test, v.base, v.fix) {
				ids = append(ids, name+"::"+test)
			}
		}
	}
	return ids, nil
}
