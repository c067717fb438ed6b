package grading

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/language/all"
)

var scratchName = regexp.MustCompile(`(?i)^[._]*(?:repro(?:duce|duction|ducer)?|scratch|te?mp|debug|try|poc|playground|` +
	`test|verify|check|demo|example)(?:$|[\W_\d]|(?-i:[A-Z]))`)

// scratchFiles returns the patch's new files that look like experiments, and that the rest of it does not
// mention. Such a file can break a build that takes in whatever it finds. chosen are already dealt with.
func scratchFiles(t *trees, s suite, chosen seal.Files) []string {
	// tops holds the new files by their outermost new directory, or else each by itself.
	tops := map[string][]string{}
	for _, name := range differing(t.base, t.given) {
		if _, replaced := chosen[name]; replaced || !t.isNew(name) {
			continue
		}
		top := name
		for dir := path.Dir(name); dir != "." && !t.fixHasDir(dir); dir = path.Dir(dir) {
			top = dir
		}
		tops[top] = append(tops[top], name)
	}
	var names []string
	for top, files := range tops {
		// Only a mention that the patch adds counts: words such as example and debug are in many files.
		word := stem(top)
		gainsWord := func(file string) bool {
			if t.given[file] == t.base[file] || !s.isSource(file) || t.isNew(file) {
				return false
			}
			return strings.Count(t.text(t.given[file]), word) > strings.Count(t.text(t.base[file]), word)
		}
		if looksLikeScratch(t, top) && !t.mentioned(t.givenID, word, gainsWord) {
			names = append(names, files...)
		}
	}
	return names
}

// looksLikeScratch judges a new file or directory by its name and place.
func looksLikeScratch(t *trees, name string) bool {
	if isScratch := all.ScratchRule(name); isScratch != nil {
		return isScratch(t.text(t.given[name]))
	}
	dir := path.Dir(name)
	marksProject := func(file string) bool { return t.inBase(path.Join(dir, file)) }
	return scratchName.MatchString(path.Base(name)) || dir == "." || slices.ContainsFunc(all.ProjectFiles, marksProject)
}
