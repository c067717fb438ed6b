// Package doctest knows the tests that live in source files and in documentation:
// Python's examples, in docstrings or in text files, and Vitest's in-source tests.
// They are no part of a test patch, so a patch could rewrite the ones that judge it,
// and the real fix may have rewritten some.
package doctest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const prompt = ">>>"

// HasExamples reports whether a text holds an interactive Python session.
func HasExamples(text string) bool { return strings.Contains(text, prompt) }

func isPython(file string) bool { return path.Ext(file) == ".py" }

var javascriptFile = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// InSource reports whether a file is code that [Lay] can put tests into.
func InSource(file string) bool { return isPython(file) || javascriptFile.MatchString(file) }

// InText reports whether a file is documentation, which a runner can take as one test.
func InText(file string) bool {
	return slices.Contains([]string{".rst", ".md", ".markdown", ".txt"}, path.Ext(file))
}

// Embedded reports whether a test of that name is one that [Lay] can put back in the source file.
func Embedded(file, test, source string) bool {
	if !isPython(file) {
		return vitestBlock.MatchString(source)
	}
	module := path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
	return slices.Contains(strings.Split(test, "."), module)
}

// OwnsFile reports whether a test of that name shows all of its file to be tests, whatever the
// file is called. A linter's plug-in names a test after each source file, and that shows nothing.
func OwnsFile(file, test, source string) bool {
	if !InSource(file) {
		// Pytest names the examples of a text after its file.
		return InText(file) || test == path.Base(file) || path.Ext(file) == ".php"
	}
	if Embedded(file, test, source) {
		return false
	}
	if !isPython(file) {
		return true
	}
	outermost, _, _ := strings.Cut(test, "::")
	outermost, _, _ = strings.Cut(outermost, "[")
	return slices.ContainsFunc(readDefinitions(source), func(d definition) bool { return d.name == outermost })
}

// Lay returns a source file with the tests of another version of it in place of its own.
func Lay(file, source, version string) string {
	if isPython(file) {
		return layDocstrings(source, version)
	}
	theirs := vitestBlock.FindAllString(version, -1)
	if slices.Equal(vitestBlock.FindAllString(source, -1), theirs) {
		return source
	}
	return vitestBlock.ReplaceAllString(source, "") + "\n" + strings.Join(theirs, "\n") + "\n"
}

var (
	vitestBlock = regexp.MustCompile(`(?ms)^if \(import\.meta\.vitest\) \{\r?$.*?^\}`)
	lineNumber  = regexp.MustCompile(`^line:\d+`)
)

// Unfair reports whether a test that is defined in a source or documentation file cannot judge
// other patches than the fix. That is so when the fix rewrites it, since it then describes the
// fix and nobody is told, and when it is named after a line, which any patch moves.
func Unfair(file, test, before, after string) bool {
	switch {
	case !InSource(file):
		return OwnsFile(file, test, after) && before != after
	case lineNumber.MatchString(test):
		return true
	case !Embedded(file, test, after):
		return before != after
	case isPython(file):
		return examplesOf(test, before) != examplesOf(test, after)
	}
	return !slices.Equal(vitestBlock.FindAllString(before, -1), vitestBlock.FindAllString(after, -1))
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
			examples.WriteString(session(d.docstring(source)))
		}
	}
	return examples.String()
}

// session returns a docstring without its prose. An example ends at an empty line.
func session(docstring string) string {
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(docstring) {
		line = strings.Trim(line, " \t\r\n\"'")
		inside = strings.HasPrefix(line, prompt) || inside && line != ""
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
		if d.start < copied || !HasExamples(docstrings[0]) || session(docstrings[0]) == session(d.docstring(source)) {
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
