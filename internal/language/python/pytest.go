package python

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

//go:embed scripts/fixmine_report.py
var reportPlugin string

//go:embed scripts/fixmine_bytecode.py
var bytecodeCache string

// testFlags make one failure, or one file that does not import, leave the other
// tests to run.
func (p *plan) testFlags() []string {
	return []string{"--rootdir=" + p.dir, "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no"}
}

func (p *plan) testCommand() string {
	return cmp.Or(strings.TrimSpace(p.recipe.Test), "python -m pytest")
}

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	selection.Units = selection.Wanted()
	report := language.NewReport()
	var ignored []string
	for _, dir := range p.nested {
		ignored = append(ignored, "--ignore="+dir)
	}
	for {
		session, tail, err := p.pytest(ctx, shell, selection, ignored, report)
		switch {
		case err != nil:
			return nil, err
		case session.Ready:
			return report, nil
		case session.Collecting == "" || session.Collecting == language.WholeSuite || slices.Contains(ignored, "--ignore="+session.Collecting):
			report.Broken[language.WholeSuite] = tail
			return report, nil
		}
		// Importing that file ended the interpreter. The others still have to run.
		report.Broken[session.Collecting] = tail
		ignored = append(ignored, "--ignore="+session.Collecting)
	}
}

func (p *plan) pytest(ctx context.Context, shell language.Shell, selection language.Selection, flags []string, report *language.Report) (s language.Session, tail string, err error) {
	chosen, err := json.Marshal(struct {
		language.Selection
		Root  string
		Paths []string
	}{selection, p.dir, p.paths})
	if err != nil {
		return s, "", err
	}
	command := language.Script(p.testCommand(), slices.Concat(p.testFlags(), []string{"-q", "-p", "fixmine_report"}, flags)...)
	command.Inputs = map[string]string{"fixmine_report.py": reportPlugin, "fixmine_bytecode.py": bytecodeCache, "selection.json": string(chosen)}
	command.Output = func(r io.Reader) (err error) {
		s, err = language.ReadEvents(r, report)
		return err
	}
	err = shell.Run(ctx, command)
	if exit := new(language.ExitError); errors.As(err, &exit) {
		return s, exit.Tail, nil
	}
	return s, "the test command ended without running pytest's collection", err
}
