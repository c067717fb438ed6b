package java

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var (
	testSource = regexp.MustCompile(`(?:^|/)src/\w*[tT]est/(?:java|kotlin|groovy)/(.+)\.(?:java|kt|groovy)$`)
	testClass  = regexp.MustCompile(`\.Test\w*$|(?:Tests?|TestCase|Spec)$`)
)

// classOf returns the class in a file among the tests, and "" for any other file.
func classOf(file string) string {
	return strings.ReplaceAll(language.FirstGroup(testSource, file), "/", ".")
}

// source is the file of a test class. Several modules may have a class of one name.
type source struct{ file, module, text string }

func readSources(tree fs.FS, tests map[string][]string) map[string][]source {
	sources := map[string][]source{}
	for class, files := range tests {
		for _, file := range files {
			module := path.Clean(file[:testSource.FindStringIndex(file)[0]])
			sources[class] = append(sources[class], source{file, module, language.Text(tree, file)})
		}
	}
	return sources
}

// method matches the names that a build tool can choose by.
var method = regexp.MustCompile(`^([\pL_][\pL\d_]*)(?:[(\[{].*)?$`)

// methodOf returns the method to choose a test by. A nested test, or one with a
// display name, has none, and is run with its whole class.
func (p *plan) methodOf(class, name string) (string, bool) {
	for _, s := range p.sources[class] {
		name = strings.Replace(name, s.mark(), "", 1)
	}
	name = language.FirstGroup(method, language.Spellings(name)[0])
	if name == "" {
		return "", false
	}
	mayBeDisplayName := regexp.MustCompile(`(?:DisplayName\s*\(|\bname\s*=)\s*"(?:\{|` + name + `\b)|DisplayNameGeneration`)
	for _, s := range p.sources[class] {
		// A report can give a nested class by its display name alone.
		hidesNesting := strings.Contains(s.text, "@Nested") && strings.Contains(s.text, "DisplayName")
		if hidesNesting || mayBeDisplayName.MatchString(s.text) {
			return "", false
		}
	}
	return name, true
}

func (s source) mark() string { return " (in " + s.module + ")" }

// sourceOf finds the class's file in the module that has written a report.
func (p *plan) sourceOf(class, reportFile string) source {
	var found source
	for _, s := range p.sources[class] {
		if (language.Paths{s.module}).Hold(reportFile) && (found.module == "." || len(s.module) > len(found.module)) {
			found = s
		}
	}
	if found.file == "" && len(p.sources[class]) > 0 {
		return p.sources[class][0]
	}
	return found
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*`)

// moduleMark returns the suffix for a test's id if another module's class of the same name may have that test too.
// It reads the sources rather than the reports, so that an id is the same when the other module does not build.
func (p *plan) moduleMark(class string, own source, name string) string {
	others := slices.DeleteFunc(slices.Clone(p.sources[class]), func(s source) bool { return s.module == own.module })
	if len(others) == 0 {
		return ""
	}
	word := identifier.FindString(name)
	mentions := regexp.MustCompile(`\b` + word + `\b`).MatchString
	if word == "" || !mentions(own.text) || slices.ContainsFunc(others, func(s source) bool { return mentions(s.text) }) {
		return own.mark()
	}
	return ""
}
