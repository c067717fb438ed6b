package python

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
)

//go:embed scripts/fixmine_report.py
var reportPlugin string

//go:embed scripts/fixmine_bytecode.py
var bytecodeCache string

// testFlags make one failure, or one file that does not import, leave the other
// tests to run.
func (p *plan) testFlags() []string {
	return []string{"--rootdir=" + p.project.Dir, "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no"}
}

func (p *plan) testCommand() string { return p.project.TestCommand("python -m pytest") }

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	selection.Units = selection.Wanted()
	chosen, err := json.Marshal(struct {
		language.Selection
		Root  string
		Paths []string
	}{selection, p.project.Dir, p.project.Paths})
	if err != nil {
		return nil, err
	}
	args := append(p.testFlags(), "-q", "-p", "fixmine_report")
	for _, dir := range p.nested {
		args = append(args, "--ignore="+dir)
	}
	report := language.NewReport()
	for {
		session := language.Session{Report: report}
		command := language.Script(p.testCommand(), args...)
		command.Inputs = map[string]string{
			"fixmine_report.py": reportPlugin, "fixmine_bytecode.py": bytecodeCache, "selection.json": string(chosen),
		}
		command.Output = session.ReadEvents
		tail, failed, err := language.Ended(shell.Run(ctx, command))
		if err != nil {
			return nil, err
		}
		if session.Ready {
			return report, nil
		}
		if !failed {
			tail = "the test command ended without running pytest's collection"
		}
		unit := cmp.Or(session.Collecting, language.WholeSuite)
		if unit == language.WholeSuite || slices.Contains(args, "--ignore="+unit) {
			report.Broken[language.WholeSuite] = tail
			return report, nil
		}
		// Importing that file ended the interpreter. The others still have to run.
		report.Broken[unit] = tail
		args = append(args, "--ignore="+unit)
	}
}
