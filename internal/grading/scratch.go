package grading

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/language/all"
)

var (
	scratchName = regexp.MustCompile(`(?i)^[._]*(?:repro(?:duce|duction|ducer)?|scratch|te?mp|debug|try|poc|playground|` +
		`test|verify|check|demo|example)(?:$|[\W_\d]|(?-i:[A-Z]))`)
)

// scratch returns the patch's new files that look like experiments, and that the rest of it does not
// mention. Such a file can break a build that takes in whatever it finds. chosen are already dealt with.
func (t *trees) scratch(chosen seal.Files) (names []string, err error) {
	// tops holds each new file's outermost new directory, or the file itself.
	tops := map[string][]string{}
	for _, name := range differing(t.base, t.given) {
		if _, replaced := chosen[name]; replaced || !t.isNew(name) {
			continue
		}
		top := name
		for dir := path.Dir(name); dir != "." && !t.hasFolder(dir); dir = path.Dir(dir) {
			top = dir
		}
		tops[top] = append(tops[top], name)
	}
	for top, files := range tops {
		stray, err := t.looksStray(top)
		if err != nil {
			return nil, err
		}
		if !stray {
			continue
		}
		used, err := t.mentioned(t.givenID, stem(top), func(other string) bool {
			return t.isChangedSource(other) && !t.isNew(other) && t.gainsWord(other, stem(top))
		})
		if err := errors.Join(err, t.readErr); err != nil {
			return nil, err
		}
		if !used {
			names = append(names, files...)
		}
	}
	return names, nil
}

// gainsWord reports whether it is the patch that has put a word into a file. Names
// such as example and debug stand in many files, and there mean something else.
func (t *trees) gainsWord(name, word string) bool {
	v, err := t.versions(name)
	t.readErr = errors.Join(t.readErr, err)
	return strings.Count(v.given, word) > strings.Count(v.base, word)
}

// looksStray judges a new file or directory by its name and place.
func (t *trees) looksStray(name string) (bool, error) {
	if isScratch := all.ScratchRule(name); isScratch != nil {
		text, err := t.Text(t.given[name])
		return isScratch(text), err
	}
	return scratchName.MatchString(path.Base(name)) || t.isProjectRoot(path.Dir(name)), nil
}

func (t *trees) isProjectRoot(dir string) bool {
	for _, file := range all.ProjectFiles {
		if t.base[path.Join(dir, file)].ID != "" {
			return true
		}
	}
	return dir == "."
}
