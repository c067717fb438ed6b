package python

import (
	"path"
	"slices"
	"strings"
)

const doctestPrompt = ">>>"

func isModuleFile(file string) bool { return path.Ext(file) == ".py" }

// isDoctest goes by the name: pytest names a doctest after its module, and an object in that.
func isDoctest(file, test, _ string) bool {
	module := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
	return slices.Contains(strings.Split(test, "."), module)
}

// definesTest reports whether a module defines the test as a function or a class. A linter's plug-in names a test
// after each source file, which does not make that a test file.
func definesTest(file, test, source string) bool {
	if !isModuleFile(file) || isDoctest(file, test, source) {
		return false
	}
	outermost, _, _ := strings.Cut(test, "::")
	outermost, _, _ = strings.Cut(outermost, "[")
	return slices.ContainsFunc(readDefinitions(source), func(d definition) bool { return d.name == outermost })
}

// examplesOf returns the examples of the doctest that pytest names after a module and an object in it.
func examplesOf(test, source string) string {
	definitions := readDefinitions(source)
	owner := ""
	for _, d := range definitions {
		if strings.HasSuffix(test, "."+d.name) && len(d.name) > len(owner) {
			owner = d.name
		}
	}
	var examples strings.Builder
	for _, d := range definitions {
		if d.name == owner {
			examples.WriteString(withoutProse(d.docstring(source)))
		}
	}
	return examples.String()
}

// withoutProse returns a docstring without its prose. An example ends at an empty line.
func withoutProse(docstring string) string {
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(docstring) {
		line = strings.Trim(line, " \t\r\n\"'")
		inside = strings.HasPrefix(line, doctestPrompt) || inside && line != ""
		if inside {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// layDocstrings gives each definition that has examples in version that version's docstring.
func layDocstrings(source, version string) string {
	theirs := map[string][]string{}
	for _, d := range readDefinitions(version) {
		theirs[d.name] = append(theirs[d.name], d.docstring(version))
	}
	var out strings.Builder
	copied := 0
	for _, d := range readDefinitions(source) {
		docstrings := theirs[d.name]
		if len(docstrings) == 0 {
			continue
		}
		theirs[d.name] = docstrings[1:]
		hasExamples := strings.Contains(docstrings[0], doctestPrompt)
		if d.start < copied || !hasExamples || withoutProse(docstrings[0]) == withoutProse(d.docstring(source)) {
			continue
		}
		out.WriteString(source[copied:d.start] + docstrings[0])
		if d.end == d.start {
			out.WriteString(d.separator)
		}
		copied = d.end
	}
	return out.String() + source[copied:]
}
