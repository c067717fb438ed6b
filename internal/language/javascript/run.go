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

	"github.com/fixmine/fixmine/internal/language"
)

//go:embed scripts
var scripts embed.FS

// run is one suite's share of a selection. Its files start at the project's root.
type run struct {
	*plan
	suite
	shell language.Shell
	language.Selection
	report *language.Report
}

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	var reports []*language.Report
	chosen := selection.Tests
	if len(p.suites) > 1 { // A suite does not know the mark that tells its test from another suite's.
		chosen = language.Spellings(chosen...)
	}
	for _, s := range p.suites {
		outside := func(name string) bool { return !(language.Paths{s.dir}).Hold(language.UnitOf(name)) }
		r := run{p, s, shell, language.Selection{
			Units: slices.DeleteFunc(selection.Wanted(), outside), Tests: slices.DeleteFunc(slices.Clone(chosen), outside),
		}, language.NewReport()}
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
		reports = append(reports, r.report)
	}
	report := language.Join(reports)
	for id := range report.Results {
		if !p.paths.Hold(language.UnitOf(id)) {
			delete(report.Results, id)
		}
	}
	return report.Keep(selection), nil
}

// all is the unit that stands for the whole of this suite.
func (r run) all() string {
	if r.dir == "." {
		return language.WholeSuite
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
	words := slices.Concat(r.env, []string{"node", language.ExchangeDir + "/driver.cjs"}, r.args)
	if r.runner == "mocha" {
		words = slices.Concat(r.env, []string{"mocha", "--require", language.ExchangeDir + "/mocha.cjs"}, r.args)
	}
	command := r.inPackage(r.dir, language.Script(strings.Join(words, " ")))
	command.Title = r.text
	command.Inputs = map[string]string{"job.json": string(job)}
	for _, name := range []string{"events.cjs", "driver.cjs", "reporter.cjs", "mocha.cjs"} {
		text, _ := scripts.ReadFile("scripts/" + name) // They are embedded.
		command.Inputs[name] = string(text)
	}
	var session language.Session
	command.Output = func(output io.Reader) (err error) {
		session, err = language.ReadEvents(output, r.report)
		return err
	}
	tail, _, err := language.Ended(r.shell.Run(ctx, command))
	if !session.Ready {
		r.report.Broken[r.all()] = cmp.Or(tail, "the test command ended before it had loaded the tests")
	}
	return err
}

// maxPattern keeps a pattern below the kernel's limit for one argument.
const maxPattern = 100_000

// withJSON runs Jest or Vitest, which write one report at their end.
func (r run) withJSON(ctx context.Context) error {
	args := []string{"--ci", "--json", "--coverage=false", "--bail=0", "--watchman=false", "--forceExit", "--passWithNoTests", "--reporters=default", "--outputFile=" + language.OutputFile}
	if r.runner == "vitest" {
		args = []string{"--run", "--reporter=json", "--coverage.enabled=false", "--passWithNoTests", "--outputFile=" + language.OutputFile}
		if r.bails {
			args = append(args, "--bail=0")
		}
	}
	args = slices.DeleteFunc(args, func(arg string) bool { // Vitest refuses a flag that is given twice.
		name, _, _ := strings.Cut(arg, "=")
		return r.runner == "vitest" && name != "--reporter" && slices.ContainsFunc(r.args, func(own string) bool { return own == name || strings.HasPrefix(own, name+"=") })
	})
	if pattern := namePattern(r.Tests); len(r.Tests) > 0 && len(pattern) < maxPattern {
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
	results, tail, err := r.runForJSON(ctx, args)
	if err == nil && repeatsFile(results) && !r.namesProjects {
		r.namesProjects = true
		results, tail, err = r.runForJSON(ctx, args)
	}
	if results == nil {
		// A crash and a bad config look alike, until no test is asked for.
		r.report.Broken[r.all()] = cmp.Or(tail, "the test command left no report")
		r.report.Crashed[r.all()] = true
	}
	r.report.Add(reportOf(results, r.root), "")
	return err
}

// runForJSON returns nil where the runner has left no report.
func (r run) runForJSON(ctx context.Context, args []string) (files []fileResult, tail string, err error) {
	command := language.Script(r.text, args...)
	if r.namesProjects {
		flag := "--reporters="
		name := "jest-projects.cjs"
		if r.runner == "vitest" {
			flag = "--reporter="
			name = "vitest-projects.mjs"
		}
		text, _ := scripts.ReadFile("scripts/" + name) // It is embedded.
		command = language.Script(r.text, append([]string{flag + language.ExchangeDir + "/" + name}, args...)...)
		command.Inputs = map[string]string{name: string(text)}
		const addProjects = `"$@"; code=$?; [ ! -f /tmp/.projects ] || cat /tmp/.projects >>` + language.OutputFile + `; exit $code`
		command.Argv = append([]string{"sh", "-c", addProjects, "sh"}, command.Argv...)
	}
	command.Output = func(output io.Reader) error {
		if read, err := readJSON(output); err == nil {
			files = append([]fileResult{}, read...)
		}
		return nil
	}
	tail, _, err = language.Ended(r.shell.Run(ctx, r.inPackage(r.dir, command)))
	return files, tail, err
}

// loose matches what a runner may spell otherwise than an id does, or a command line cannot hold.
var loose = regexp.MustCompile(`[\s>\x00\x{fffd}]+`)

// namePattern matches the full names of the tests, whether a runner joins titles by a space or by " > ".
func namePattern(ids []string) string {
	const gap = `[\s>\x00\ud800-\udfff\ufffd]`
	var patterns []string
	for _, id := range language.Spellings(ids...) {
		_, name, _ := strings.Cut(id, "::")
		words := slices.DeleteFunc(loose.Split(regexp.QuoteMeta(name), -1), func(word string) bool { return word == "" })
		patterns = append(patterns, strings.Join(words, `\W+`))
	}
	return "^" + gap + "*(?:" + strings.Join(patterns, "|") + ")" + gap + "*$"
}
