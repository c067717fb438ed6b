package java

import (
	"cmp"
	"context"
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
