package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// declared lists what the side says that the project and its tests need, to
// tell whether a change touches that. It runs no setup.py, and reads it as text.
func (s *side) declared() []string {
	project := cmp.Or(s.metadata, &metadata{})
	chosen := s.choose(project)
	lines := slices.Concat(chosen.requirements, s.groups[runtimeGroup].requirements, s.indirect)
	lines = append(lines, setupLists(s.manifests.Files["setup.py"])...)
	for _, extra := range project.extras {
		lines = append(lines, extra...)
	}
	for key, value := range parseINI(s.manifests.Files["setup.cfg"]) {
		if key == "options.install-requires" || strings.HasPrefix(key, "options.extras_require.") {
			lines = append(lines, strings.Split(value, "\n")...)
		}
	}
	// A lock file also pins linters and the like, which are no part of the task.
	named := map[string]bool{}
	for _, line := range lines {
		named[packageOf(line)] = true
	}
	for _, pin := range chosen.constraints {
		if named[packageOf(pin)] {
			lines = append(lines, pin)
		}
	}
	return language.SortedSet(lines)
}

var listFile = regexp.MustCompile(`[\w./-]+\.(txt|in)\b`)

// readIndirect reads the lists that the build settings mention. The back end may
// take the dependencies from them, so they must be among the manifests.
func (s *side) readIndirect(settings string) {
	for _, name := range listFile.FindAllString(settings, -1) {
		for _, file := range []string{name, "requirements/" + name} {
			if lower := strings.ToLower(file); strings.Contains(lower, "req") || strings.Contains(lower, "dep") {
				s.indirect = append(s.indirect, readRequirements(s.manifests, file).requirements...)
			}
		}
	}
}

var (
	setupList  = regexp.MustCompile(`(?i)(require|reqs|deps|dependencies|extras)\w*["']?\s*[=:]\s*[\[{(]`)
	setupToken = regexp.MustCompile(`#.*|"[^"\n]*"|'[^'\n]*'|[\[\]{}()]`)
)

// setupLists returns the strings in those lists of a setup.py that are named
// like lists of dependencies.
func setupLists(text string) []string {
	var found []string
	for start := setupList.FindStringIndex(text); start != nil; start = setupList.FindStringIndex(text) {
		text = text[start[1]:]
		for depth := 1; depth > 0; {
			at := setupToken.FindStringIndex(text)
			if at == nil {
				return found
			}
			switch token := text[at[0]:at[1]]; token[0] {
			case '[', '{', '(':
				depth++
			case ']', '}', ')':
				depth--
			case '"', '\'':
				found = append(found, token[1:len(token)-1])
			}
			text = text[at[1]:]
		}
	}
	return found
}
