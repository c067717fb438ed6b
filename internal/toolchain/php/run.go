package php

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/toolchain/results"
)

// maxFilter keeps a filter within what PCRE compiles.
const maxFilter = 20_000

var methodName = regexp.MustCompile(`^\w+`)

// filter goes by the rule that a file is named after its class. A method runs with all of its data sets.
func filter(selection toolchain.Selection) string {
	var classes, methods []string
	for _, unit := range selection.Wanted() {
		class, seen := regexp.QuoteMeta(strings.TrimSuffix(path.Base(unit), ".php"))+"::", map[string]bool{}
		classes = append(classes, class)
		for _, name := range selection.Names(unit) {
			if method := methodName.FindString(name); !seen[method] {
				seen[method], methods = true, append(methods, class+method+`\b`)
			}
		}
	}
	for _, patterns := range [][]string{methods, classes} {
		if joined := strings.Join(patterns, "|"); joined != "" && len(joined) < maxFilter {
			return `/\b(?:` + joined + `)/`
		}
	}
	return ""
}

func (p *plan) Test(ctx context.Context, shell toolchain.Shell, selection toolchain.Selection) (*toolchain.Report, error) {
	args := []string{"--log-junit", toolchain.OutputFile, "--no-coverage", "--do-not-cache-result", "--order-by=default", "--colors=never"}
	if pattern := filter(selection); pattern != "" {
		args = append(args, "--filter", pattern)
	}
	report, reported := toolchain.NewReport(), false
	command := toolchain.Script(p.Known.TestCommand, args...)
	command.Output = func(r io.Reader) error {
		buffered := bufio.NewReader(r)
		_, empty := buffered.Peek(1)
		cases, err := results.JUnit(buffered, p.reportDepth)
		for _, c := range cases {
			if file := strings.TrimPrefix(c.File, p.dir+"/"); file != "" && p.paths.Hold(file) {
				report.Record(file+"::"+c.Name, c.Outcome, withoutName(c.Message))
			}
		}
		reported = err == nil && empty == nil
		return results.Fatal(err)
	}
	tail, _, err := toolchain.Ended(shell.Run(ctx, command))
	// PHPUnit writes its report at its end. A crash and a file that does not load look alike, until no test is asked for.
	if !reported && !strings.Contains(tail, "No tests executed") {
		report.Broken[toolchain.WholeSuite], report.Crashed[toolchain.WholeSuite] = cmp.Or(tail, "PHPUnit left no report"), true
	}
	return report.Keep(selection), err
}

// withoutName skips the test's own name, with which a failure starts.
func withoutName(message string) string {
	name, cause, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return cmp.Or(cause, name)
}
