package java

import (
	"cmp"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
)

// maxChosen keeps a list of tests below the kernel's limit for one argument.
const maxChosen = 600

// chosen returns the classes to run, each with its selected methods or with none for all. No class means the whole suite.
func (p *plan) chosen(selection language.Selection) map[string][]string {
	classes := map[string][]string{}
	for _, class := range selection.Wanted() {
		classes[class] = nil
		for _, name := range selection.Names(class) {
			method, ok := p.methodOf(class, name)
			if !ok || len(selection.Tests) > maxChosen {
				classes[class] = nil
				break
			}
			classes[class] = append(classes[class], method)
		}
	}
	if len(classes) > maxChosen {
		return nil
	}
	return classes
}

const (
	reportFiles = `-path '*/surefire-reports/TEST-*.xml' -o -path '*/test-results/*/TEST-*.xml' -o -name .compiled`
	// listCompiled tells a class that did not compile from one that crashed: only the latter has a class file.
	listCompiled = `"$@"; code=$?; find . -name '*.class' ! -name '*$*' -path '*[tT]est*' >.compiled; exit $code`
)

// test runs the build tool's command for a selection, and reads the reports.
func (p *plan) test(
	ctx context.Context, shell language.Shell, command language.Command, selection language.Selection,
) (*language.Report, error) {
	run := &testRun{plan: p, built: map[string]bool{}, report: language.NewReport()}
	command = results.Collecting(command.Wrap(listCompiled), reportFiles, run.read)
	tail, failed, err := language.Ended(shell.Run(ctx, command))
	report := run.report
	report.RecordAll(run.entries)
	if err != nil || !failed {
		return report.Keep(selection), err
	}
	classes := selection.Wanted()
	if len(classes) == 0 {
		inPaths := func(s source) bool { return p.project.Paths.Hold(s.file) }
		for class, sources := range p.sources {
			if testClass.MatchString(class) && slices.ContainsFunc(sources, inPaths) {
				classes = append(classes, class)
			}
		}
	}
	cause, _, _ := strings.Cut(tail, "[ERROR] -> [Help") // Maven ends with general advice.
	for _, class := range classes {
		if run.isBuilt(class) {
			report.Crashed[class] = true
		} else {
			report.Broken[class] = cmp.Or(strings.TrimSpace(cause), tail)
		}
	}
	return report.Keep(selection), nil
}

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
