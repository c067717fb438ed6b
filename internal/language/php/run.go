package php

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
)

// maxFilter keeps a filter within what PCRE compiles.
const maxFilter = 20_000

var classDeclaration = regexp.MustCompile(`(?i)\bclass\s+([\pL\d_]+)`)

// readClasses lists the classes of each file that may hold tests.
func readClasses(tree fs.FS) map[string][]string {
	classes := map[string][]string{}
	language.Walk(tree, func(name string) {
		if path.Ext(name) == ".php" && strings.Contains(strings.ToLower(name), "test") {
			for _, match := range classDeclaration.FindAllStringSubmatch(language.Text(tree, name), -1) {
				classes[name] = append(classes[name], match[1])
			}
		}
	}, "vendor", "node_modules")
	return classes
}

// filter is empty where PHPUnit cannot be told what is chosen. A method runs with all of its data sets.
func (p *plan) filter(selection language.Selection) string {
	var classes, methods []string
	for _, unit := range selection.Wanted() {
		if len(p.classes[unit]) == 0 {
			return ""
		}
		class := "(?:" + strings.Join(p.classes[unit], "|") + ")::"
		classes = append(classes, class)
		for _, name := range selection.Names(unit) {
			method, _, _ := strings.Cut(name, " ")
			methods = append(methods, class+strings.ReplaceAll(regexp.QuoteMeta(method), "/", `\/`)+`(?!\w)`)
		}
	}
	slices.Sort(methods)
	methods = slices.Compact(methods)
	for _, patterns := range [][]string{methods, classes} {
		if joined := strings.Join(patterns, "|"); joined != "" && len(joined) < maxFilter {
			return `/(?<!\w)(?:` + joined + `)/`
		}
	}
	return ""
}

// neverStop takes stopOnFailure and its like out of the settings, since no flag turns
// them off. The tests after a failure would have no result. The change ends with the sandbox.
const neverStop = `for file in phpunit*.xml*; do
	if grep -qs stopOn "$file"; then sed -i -E 's/stopOn[A-Za-z]+ *= *.(true|1).//g' "$file"; fi
done
exec "$@"`

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	args := []string{"--log-junit", language.OutputFile, "--no-coverage", "--do-not-cache-result", "--order-by=default", "--colors=never"}
	if pattern := p.filter(selection); pattern != "" {
		args = append(args, "--filter", pattern)
	}
	report := language.NewReport()
	reported := false
	command := language.Script(p.Known.TestCommand, args...)
	command.Argv = append([]string{"sh", "-c", neverStop, "sh"}, command.Argv...)
	command.Output = func(r io.Reader) error {
		buffered := bufio.NewReader(r)
		_, empty := buffered.Peek(1)
		cases, err := results.JUnit(buffered, p.reportDepth)
		var entries []language.Entry
		for _, c := range cases {
			if file := strings.TrimPrefix(c.File, p.dir+"/"); file != "" && p.paths.Hold(file) {
				c.Message = withoutName(c.Message)
				entries = append(entries, language.Entry{ID: file + "::" + c.Name, Result: c.Result})
			}
		}
		report.RecordAll(entries)
		reported = err == nil && empty == nil
		return results.Fatal(err)
	}
	tail, _, err := language.Ended(shell.Run(ctx, command))
	// PHPUnit writes its report at its end. A crash and a file that does not load look alike, until no test is asked for.
	if !reported && !strings.Contains(tail, "No tests executed") {
		report.Broken[language.WholeSuite] = cmp.Or(tail, "PHPUnit left no report")
		report.Crashed[language.WholeSuite] = true
	}
	return report.Keep(selection), err
}

// withoutName skips the test's own name, with which a failure starts.
func withoutName(message string) string {
	name, cause, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return cmp.Or(cause, name)
}
