package javascript

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
)

//go:embed scripts
var scripts embed.FS

// run is one suite's share of a selection. Its files start at the project's root.
type run struct {
	*plan
	suite
	shell toolchain.Shell
	toolchain.Selection
	report *toolchain.Report
}

func (p *plan) Test(ctx context.Context, shell toolchain.Shell, selection toolchain.Selection) (*toolchain.Report, error) {
	report := toolchain.NewReport()
	for _, s := range p.suites {
		outside := func(name string) bool { return !(toolchain.Paths{s.dir}).Hold(toolchain.UnitOf(name)) }
		r := run{p, s, shell, toolchain.Selection{
			Units: slices.DeleteFunc(selection.Wanted(), outside), Tests: slices.DeleteFunc(slices.Clone(selection.Tests), outside),
		}, toolchain.NewReport()}
		if len(selection.Wanted()) > 0 && len(r.Units) == 0 {
			continue
		}
		test := r.withEvents
		switch s.runner {
		case "jest", "vitest":
			test = r.withJSON
		case "ava":
			test = r.withTAP
		}
		if err := test(ctx); err != nil {
			return nil, err
		}
		report.Add(r.report, "")
	}
	for id := range report.Results {
		if !p.paths.Hold(toolchain.UnitOf(id)) {
			delete(report.Results, id)
		}
	}
	return report.Keep(selection), nil
}

// all is the unit that stands for the whole of this suite.
func (r run) all() string {
	if r.dir == "." {
		return toolchain.WholeSuite
	}
	return r.dir + "/"
}

// withEvents runs a runner with one of fixmine's scripts, which chooses the tests and reports each event.
func (r run) withEvents(ctx context.Context) error {
	job, err := json.Marshal(struct {
		Root, Runner        string
		Units, Tests, Paths []string
	}{r.root, r.runner, r.Units, r.Tests, r.paths})
	if err != nil {
		return err
	}
	words := slices.Concat(r.env, []string{"node", toolchain.ExchangeDir + "/driver.cjs"}, r.args)
	if r.runner == "mocha" {
		words = slices.Concat(r.env, []string{"mocha", "--require", toolchain.ExchangeDir + "/mocha.cjs"}, r.args)
	}
	command := r.inPackage(r.dir, toolchain.Script(strings.Join(words, " ")))
	command.Title, command.Inputs = r.text, map[string]string{"job.json": string(job)}
	for _, name := range []string{"events.cjs", "driver.cjs", "reporter.cjs", "mocha.cjs"} {
		text, _ := scripts.ReadFile("scripts/" + name) // They are embedded.
		command.Inputs[name] = string(text)
	}
	var session toolchain.Session
	command.Output = func(output io.Reader) (err error) {
		session, err = toolchain.ReadEvents(output, r.report)
		return err
	}
	tail, _, err := toolchain.Ended(r.shell.Run(ctx, command))
	if !session.Ready {
		r.report.Broken[r.all()] = cmp.Or(tail, "the test command ended before it had loaded the tests")
	}
	return err
}

// maxPattern keeps a pattern below the kernel's limit for one argument.
const maxPattern = 100_000

// withJSON runs Jest or Vitest, which write one report at their end.
func (r run) withJSON(ctx context.Context) error {
	args := []string{"--ci", "--json", "--coverage=false", "--bail=0", "--watchman=false", "--forceExit", "--passWithNoTests", "--reporters=default", "--outputFile=" + toolchain.OutputFile}
	if r.runner == "vitest" {
		args = []string{"--run", "--reporter=json", "--coverage.enabled=false", "--passWithNoTests", "--outputFile=" + toolchain.OutputFile}
	}
	args = slices.DeleteFunc(args, func(arg string) bool { // Vitest refuses a flag that is given twice.
		name, _, _ := strings.Cut(arg, "=")
		return r.runner == "vitest" && name != "--reporter" && slices.ContainsFunc(r.args, func(own string) bool { return own == name || strings.HasPrefix(own, name+"=") })
	})
	var names []string
	for _, id := range r.Tests {
		_, name, _ := strings.Cut(id, "::")
		names = append(names, strings.ReplaceAll(regexp.QuoteMeta(toolchain.WithoutTwinMark(name)), " > ", " (?:> )?"))
	}
	if pattern := "^ ?(?:" + strings.Join(names, "|") + ")$"; len(names) > 0 && len(pattern) < maxPattern {
		args = append(args, "--testNamePattern="+pattern)
	}
	files := r.Units
	if len(files) == 0 && !r.paths.Hold(r.dir) {
		files = r.paths
	}
	for _, file := range files {
		if file = path.Join(r.root, file); r.runner == "jest" {
			file = regexp.QuoteMeta(file)
		}
		args = append(args, file)
	}
	command := r.inPackage(r.dir, toolchain.Script(r.text, args...))
	reported := false
	command.Output = func(output io.Reader) error {
		reported = readJSON(output, r.root, r.report) == nil
		return nil
	}
	tail, _, err := toolchain.Ended(r.shell.Run(ctx, command))
	if !reported {
		// A crash and a bad config look alike, until no test is asked for.
		r.report.Broken[r.all()], r.report.Crashed[r.all()] = cmp.Or(tail, "the test command left no report"), true
	}
	return err
}
