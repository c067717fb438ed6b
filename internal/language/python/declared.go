package python

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// declared lists what the side says that the project and its tests need, to
// tell whether a change touches that. It runs no setup.py, and reads it as text.
func (s *side) declared() []string {
	project := cmp.Or(s.metadata, &metadata{})
	chosen := s.choose(project)
	lines := slices.Concat(chosen.requirements, s.groups[runtimeGroup].requirements, s.indirect,
		slices.Concat(slices.Collect(maps.Values(project.extras))...), setupLists(s.manifests.Files["setup.py"]))
	for key, value := range parseINI(s.manifests.Files["setup.cfg"]) {
		if key == "options.install-requires" || strings.HasPrefix(key, "options.extras_require.") {
			lines = append(lines, strings.Split(value, "\n")...)
		}
	}
	// A lock file also pins linters and the like, which are no part of the task.
	named := map[string]bool{}
	for _, line := range lines {
		name, _ := parseRequirement(line)
		named[name] = true
	}
	for _, pin := range chosen.constraints {
		if name, _ := parseRequirement(pin); named[name] {
			lines = append(lines, pin)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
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
func setupLists(text string) (found []string) {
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
