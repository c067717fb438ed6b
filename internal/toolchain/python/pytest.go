package python

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
)

//go:embed scripts/fixmine_report.py
var reportPlugin string

// testFlags make one failure, or one file that does not import, leave the other
// tests to run.
var testFlags = []string{"--rootdir=" + toolchain.TestbedDir, "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no"}

func (p *plan) testCommand() string {
	return cmp.Or(strings.TrimSpace(p.recipe.Test), "python -m pytest")
}

func (p *plan) Test(ctx context.Context, shell toolchain.Shell, selection toolchain.Selection) (*toolchain.Report, error) {
	if len(selection.Tests) > 0 {
		selection.Units = nil
		for _, id := range selection.Tests {
			selection.Units = append(selection.Units, toolchain.UnitOf(id))
		}
		selection.Units = slices.Compact(selection.Units)
	}
	report := toolchain.NewReport()
	var ignored []string
	for {
		session, tail, err := p.pytest(ctx, shell, selection, ignored, report)
		switch {
		case err != nil:
			return nil, err
		case session.ready:
			return report, nil
		case session.collecting == "" || session.collecting == toolchain.WholeSuite || slices.Contains(ignored, "--ignore="+session.collecting):
			report.Broken[toolchain.WholeSuite] = tail
			return report, nil
		}
		// Importing that file ended the interpreter. The others still have to run.
		report.Broken[session.collecting] = tail
		ignored = append(ignored, "--ignore="+session.collecting)
	}
}

func (p *plan) pytest(ctx context.Context, shell toolchain.Shell, selection toolchain.Selection, flags []string, report *toolchain.Report) (s session, tail string, err error) {
	chosen, err := json.Marshal(selection)
	if err != nil {
		return s, "", err
	}
	command := toolchain.Script(p.testCommand(), slices.Concat(testFlags, []string{"-q", "-p", "fixmine_report"}, flags)...)
	command.Inputs = map[string]string{"fixmine_report.py": reportPlugin, "selection.json": string(chosen)}
	command.Output = func(r io.Reader) (err error) {
		s, err = readSession(r, report)
		return err
	}
	err = shell.Run(ctx, command)
	if exit := new(toolchain.ExitError); errors.As(err, &exit) {
		return s, exit.Tail, nil
	}
	return s, "the test command ended without running pytest's collection", err
}

// session is how far one run of pytest came.
type session struct {
	// ready says that collection ended. Until then, collecting is the last file or
	// folder begun.
	ready      bool
	collecting string
}

var outcomes = map[string]toolchain.Outcome{"passed": toolchain.Passed, "skipped": toolchain.Skipped, "failed": toolchain.Failed}

// readSession reads the plug-in's events into report.
func readSession(r io.Reader, report *toolchain.Report) (session, error) {
	var s session
	var collected []string
	var running string
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 64<<20) // An id holds its parameters, which can be long.
	for lines.Scan() {
		var e struct{ Event, ID, Message string }
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue
		}
		if e.ID == "/" || e.ID == "./" {
			e.ID = toolchain.WholeSuite
		}
		switch e.Event {
		case "collecting":
			s.collecting = e.ID
		case "broken":
			report.Broken[e.ID] = e.Message
		case "collected":
			collected = append(collected, e.ID)
		case "ready":
			s.ready = true
		case "start":
			running = e.ID
		case "finish":
			running = ""
		case "passed", "skipped", "failed":
			report.Record(e.ID, outcomes[e.Event], e.Message)
		}
	}
	if running != "" {
		report.Record(running, toolchain.Failed, "the interpreter ended during this test")
	}
	for _, id := range collected {
		if _, ran := report.Results[id]; !ran {
			report.Unreached = append(report.Unreached, id)
			report.Crashed[toolchain.UnitOf(id)] = true
		}
	}
	return s, lines.Err()
}
