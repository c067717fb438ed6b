// Package command is the toolchain for any other language: the config's own
// commands, of which the test command writes JUnit XML or TAP.
package custom

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
	"github.com/fixmine/fixmine/task"
)

// Language implements [toolchain.Toolchain]. It is never detected.
type Language struct{}

func (Language) Name() string                      { return "other" }
func (Language) Claims(string) bool                { return false }
func (Language) ManifestNames() []string           { return nil }
func (Language) Programs() []string                { return nil }
func (Language) Root(fs.FS, string) (string, bool) { return ".", false }
func (Language) Image(fs.FS) string                { return "" }

func (Language) Installed(context.Context, *language.Machine) (string, error) {
	return "the system's programs", nil
}

type plan struct {
	language.Plain
	recipe      task.Recipe
	reportDepth int
	seen        sightings
}

func (Language) Plan(_ context.Context, project language.Project) (language.Plan, error) {
	if project.Recipe.Test == "" || project.Recipe.Report == "" {
		return nil, errors.New("set `test` and `report` in the config")
	}
	base := language.NewManifests(project.Base)
	fix := language.NewManifests(project.Fix)
	base.ReadGlobs(project.Recipe.Manifests)
	fix.ReadGlobs(project.Recipe.Manifests)
	digests := language.Digests(base, fix)
	return &plan{language.Plain{Known: language.Facts{
		Manifests: digests, ChangesDependencies: len(digests) > 1, TestCommand: project.Recipe.Test,
		Access: language.Access{Path: []string{language.DepsDir + "/bin"}}, InstallAccess: language.NetworkAccess(),
	}}, project.Recipe, project.ReportDepth, sightings{}}, nil
}

func (p *plan) Install(ctx context.Context, site language.Site) (language.Installed, error) {
	for _, shell := range site.Sides {
		if err := language.RunScripts(ctx, shell, p.recipe.Install); err != nil {
			return language.Installed{}, err
		}
	}
	return language.Installed{Commands: p.recipe.Install}, nil
}

func (*plan) UnitOfFile(string) (string, bool) { return "", false }
func (*plan) Owns(string) bool                 { return true }

// Test tells the command which tests are wanted. One that runs them all is as right, only slower.
func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	report := language.NewReport()
	command := language.Script(p.recipe.Test)
	asked := language.Spellings(selection.Tests...)
	if len(asked) > 0 && !strings.Contains(strings.Join(asked, ""), "\n") {
		command.Inputs = map[string]string{"tests": strings.Join(asked, "\n") + "\n"}
		command.Env = []string{"FIXMINE_TESTS=" + language.ExchangeDir + "/tests"}
	}
	reported := false
	var found []sighting
	read := func(file string, r io.Reader) error {
		cases, err := readEither(r, p.reportDepth)
		for _, c := range cases {
			name := strings.ReplaceAll(cmp.Or(c.Class, file), "::", ".") + "::" + c.Name
			found = append(found, sighting{name, file + "\n" + c.Suite, c.Result})
		}
		reported = reported || err == nil || len(cases) > 0
		if err != nil {
			report.Crashed[language.WholeSuite] = true
		}
		return results.Fatal(err)
	}
	if p.recipe.Report == "stdout" {
		command.Argv = append([]string{"sh", "-c", `"$@" >` + language.OutputFile + `; code=$?; tail -c 20000 ` + language.OutputFile + `; exit $code`, "sh"}, command.Argv...)
		command.Output = func(r io.Reader) error { return read("tests", r) }
	} else {
		command = results.Collecting(command, "-path "+language.Quote("./"+strings.ReplaceAll(p.recipe.Report, "**/", "*")), func(name string, r io.Reader) error {
			if !doublestar.MatchUnvalidated(p.recipe.Report, name) {
				return nil
			}
			return read(name, r)
		})
	}
	tail, failed, err := language.Ended(shell.Run(ctx, command))
	if failed { // A program that crashes leaves no report, while the others of the suite do.
		for _, unit := range p.seen.missing(found, selection) {
			report.Crashed[unit] = true
		}
	}
	report.RecordAll(p.seen.identify(found))
	if !reported {
		// A crash and a failed build look alike, until no test is asked for.
		report.Broken[language.WholeSuite] = cmp.Or(tail, "the test command left no report")
		report.Crashed[language.WholeSuite] = true
	}
	return report.Keep(selection), err
}

func readEither(r io.Reader, maxDepth int) ([]results.Case, error) {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(512)
	if bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("<")) {
		return results.JUnit(buffered, maxDepth)
	}
	return results.TAP(buffered, maxDepth)
}
