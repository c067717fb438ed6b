package java

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/toolchain/results"
)

// method matches the names that a build tool can choose by. A nested test or one
// with a display name is run with its whole class.
var method = regexp.MustCompile(`^([\pL_][\pL\d_]*)(?:[(\[{].*)?$`)

// maxChosen keeps a list of tests below the kernel's limit for one argument.
const maxChosen = 600

func (p *plan) chosen(selection toolchain.Selection) map[string][]string {
	classes := map[string][]string{}
	for _, class := range selection.Wanted() {
		classes[class] = nil
		for _, name := range selection.Names(class) {
			parts := method.FindStringSubmatch(toolchain.WithoutTwinMark(name))
			if parts == nil || len(selection.Tests) > maxChosen {
				classes[class] = nil
				break
			}
			classes[class] = append(classes[class], parts[1])
		}
	}
	if len(classes) > maxChosen {
		return nil
	}
	return classes
}

const reportFiles = `-path '*/surefire-reports/TEST-*.xml' -o -path '*/test-results/*/TEST-*.xml' -o -name .compiled`

// Test tells a class that did not compile from one that crashed by whether it has a class file.
func (p *plan) Test(ctx context.Context, shell toolchain.Shell, selection toolchain.Selection) (*toolchain.Report, error) {
	report, compiled, reported := toolchain.NewReport(), map[string]bool{}, map[string]bool{}
	command := p.test(p.chosen(selection))
	command.Argv = append([]string{"sh", "-c", `"$@"; code=$?; find . -name '*.class' ! -name '*$*' -path '*[tT]est*' >.compiled; exit $code`, "sh"}, command.Argv...)
	tail, failed, err := toolchain.Ended(shell.Run(ctx, results.Collecting(command, reportFiles, func(name string, r io.Reader) error {
		if name == ".compiled" {
			text, err := io.ReadAll(r)
			for _, match := range classFile.FindAllStringSubmatch(string(text), -1) {
				compiled[strings.ReplaceAll(match[1], "/", ".")] = true
			}
			return err
		}
		cases, err := results.JUnit(r, p.reportDepth)
		twins := toolchain.Twins{}
		for _, c := range cases {
			class, nested, _ := strings.Cut(c.Class, "$")
			if class = p.classNamed(class, name); c.Name != "" && p.paths.Hold(p.fix.tests[class]) && !strings.HasPrefix(c.Class, "Gradle Test") {
				reported[class] = true
				report.Record(twins.Distinct(class+"::"+strings.TrimPrefix(nested+"."+strings.TrimSuffix(c.Name, "()"), ".")), c.Outcome, c.Message)
			}
		}
		return results.Fatal(err)
	})))
	if err != nil || !failed {
		return report.Keep(selection), err
	}
	classes := selection.Wanted()
	for class, file := range p.fix.tests {
		if len(selection.Wanted()) == 0 && p.paths.Hold(file) && testClass.MatchString(class) {
			classes = append(classes, class)
		}
	}
	for _, class := range classes {
		if report.Crashed[class] = true; !compiled[class] && !reported[class] {
			delete(report.Crashed, class)
			report.Broken[class] = cmp.Or(firstError(tail), tail)
		}
	}
	return report.Keep(selection), nil
}

var classFile = regexp.MustCompile(`(?m)/(?:test-classes|classes/\w+/\w*[tT]est)/(.+)\.class$`)

// classNamed goes by the report's file where a case has a display name for its class.
func (p *plan) classNamed(name, reportFile string) string {
	_, ofFile, _ := strings.Cut(strings.TrimSuffix(reportFile, ".xml"), "/TEST-")
	if ofFile, _, _ = strings.Cut(ofFile, "$"); p.fix.tests[name] == "" && p.fix.tests[ofFile] != "" {
		return ofFile
	}
	return name
}

// firstError leaves out the advice that Maven ends with.
func firstError(tail string) string {
	cause, _, _ := strings.Cut(tail, "[ERROR] -> [Help")
	return strings.TrimSpace(cause)
}
