package java

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
)

// testRun reads the files that a run has left.
type testRun struct {
	*plan
	report  *language.Report
	entries []language.Entry
	// built holds the classes that were compiled or have results, by name and by source file.
	built map[string]bool
}

func (t *testRun) noteBuilt(class, file string) {
	t.built[class] = true
	t.built[t.sourceOf(class, file).file] = true
}

func (t *testRun) isBuilt(class string) bool {
	lacking := func(s source) bool { return t.project.Paths.Hold(s.file) && !t.built[s.file] }
	return t.built[class] && !slices.ContainsFunc(t.sources[class], lacking)
}

var classFile = regexp.MustCompile(`(?m)^.*?/(?:test-classes|classes/\w+/\w*[tT]est)/(.+)\.class$`)

func (t *testRun) read(file string, r io.Reader) error {
	if file == ".compiled" {
		text, err := io.ReadAll(r)
		for _, match := range classFile.FindAllStringSubmatch(string(text), -1) {
			t.noteBuilt(strings.ReplaceAll(match[1], "/", "."), path.Clean(match[0]))
		}
		return err
	}
	cases, err := results.JUnit(r, t.project.ReportDepth)
	twins := language.Twins{}
	for _, c := range cases {
		class, nested, _ := strings.Cut(c.Class, "$")
		class = t.classNamed(class, file)
		own := t.sourceOf(class, file)
		if c.Outcome == language.Failed && slices.Contains([]string{"", c.Class, "classMethod", "initializationError"}, c.Name) {
			t.report.Broken[class] = c.Message // Its set-up has failed, so its tests have no results of their own.
		}
		if c.Name == "" || !t.project.Paths.Hold(own.file) || strings.HasPrefix(c.Class, "Gradle Test") {
			continue
		}
		t.noteBuilt(class, file)
		name := strings.TrimPrefix(nested+"."+strings.TrimSuffix(c.Name, "()"), ".")
		id := twins.Distinct(class + "::" + name)
		if mark := t.moduleMark(class, own, c.Name); mark != "" {
			t.report.Shared[id+mark] = id
			id += mark
		}
		t.entries = append(t.entries, language.Entry{ID: id, Result: c.Result})
	}
	return results.Fatal(err)
}

// classNamed takes the class from the name of the report's file if a case gives only the class's display name.
func (p *plan) classNamed(name, reportFile string) string {
	_, ofFile, _ := strings.Cut(strings.TrimSuffix(reportFile, ".xml"), "/TEST-")
	if ofFile, _, _ = strings.Cut(ofFile, "$"); !p.Owns(name) && p.Owns(ofFile) {
		return ofFile
	}
	return name
}
