package testbed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// Test runs the chosen tests on a side, offline. Each run starts from the built
// tree, and what it writes there is dropped.
//
// Tests that a crash cuts off are run again. expected names tests that may
// exist though the runner cannot list them beforehand, as with Go's subtests.
// A project that does not build gives a report whose whole suite is broken.
func (b *Runner) Test(ctx context.Context, side Side, selection language.Selection, expected []string) (*language.Report, error) {
	return b.TestRunaways(ctx, side, selection, expected, nil)
}

// TestRunaways is [Workspace.Test] for a side on which a test runs away. runaways may be nil.
func (b *Runner) TestRunaways(ctx context.Context, side Side, selection language.Selection, expected []string, runaways *Runaways) (*language.Report, error) {
	report, sh, err := b.start(ctx, side, selection, runaways)
	if sh == nil || err != nil {
		return report, err
	}
	defer b.flushLog()
	defer beginPhase(ctx, phaseOf(selection))()
	r := recovery{report: report, loads: map[string]bool{}, run: func(ids []string) (*language.Report, error) {
		return b.testOnce(ctx, sh, language.Selection{Tests: ids}, runaways)
	}}
	if len(selection.Units) > 0 {
		expected = slices.DeleteFunc(slices.Clone(expected), func(id string) bool { return !slices.Contains(selection.Units, language.UnitOf(id)) })
	}
	return report, r.finish(r.cutOff(report, slices.Concat(expected, selection.Tests, report.Unreached)))
}

// TestTogether is [Workspace.Test] without a second run for the tests that a crash cuts off.
func (b *Runner) TestTogether(ctx context.Context, side Side, selection language.Selection) (*language.Report, error) {
	report, _, err := b.start(ctx, side, selection, nil)
	return report, err
}

// start builds the side and runs the tests once. The shell is nil if it does not build.
func (b *Workspace) start(ctx context.Context, side Side, selection language.Selection, runaways *Runaways) (*language.Report, *shell, error) {
	builds := b.lab.validationCache()
	hidden := []string(nil)
	if s := b.submission; s != nil {
		builds = s.cache
		hidden = s.hidden
	} else if !b.tested && !b.subject.Cold {
		if err := b.seed(ctx, builds); err != nil {
			return nil, nil, err
		}
	}
	b.tested = true
	t, err := b.built(ctx, side, builds)
	if exit := new(language.ExitError); errors.As(err, &exit) {
		report := language.NewReport()
		report.Broken[language.WholeSuite] = exit.Tail
		return report, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	defer b.flushLog()
	defer beginPhase(ctx, phaseOf(selection))()
	sh := b.shell(t, sandbox.Scratch, builds)
	sh.grant(language.Access{Blank: hidden})
	sh.spec.Mounts = append(sh.spec.Mounts, sandbox.Mount{Source: b.trial(), Target: language.SharedDir, Access: sandbox.Writable})
	sh.services = b.subject.Recipe.Services
	report, err := b.testOnce(ctx, sh, selection, runaways)
	return report, sh, err
}

// WholeSuites names the phase of runs that choose no tests.
const WholeSuites = "whole suites"

func phaseOf(selection language.Selection) string {
	return [...]string{OnlyTests: "repeats", TheirUnits: "changed tests", WholeSuite: WholeSuites}[ScopeOf(selection)]
}

const (
	// stallTime is how long a run may do nothing before it is taken to hang.
	stallTime = 20 * time.Second
	// habit is how many stalls show that a suite just waits that long.
	habit = 2
)

var errStalled = errors.New("the run has stalled")

// testOnce starts a run again if it stalls, since many suites hang now and then
// on a race. Only the time limit ends the second run.
func (b *Workspace) testOnce(ctx context.Context, sh *shell, selection language.Selection, runaways *Runaways) (*language.Report, error) {
	if runaways != nil {
		before := runaways.count
		report, err := b.testParts(ctx, runaways.watch(sh), selection)
		if err == nil && runaways.count > before { // A runner that is killed cannot say what it has not reached.
			report.Crashed[language.WholeSuite] = true
		}
		return report, err
	}
	if b.lab.stalls.Load() >= habit {
		return b.testParts(ctx, sh, selection)
	}
	watched := *sh
	watched.spec.Limits.Idle = stallTime
	report, err := b.testParts(ctx, &watched, selection)
	if !errors.Is(err, errStalled) {
		return report, err
	}
	fmt.Fprintf(sh.Log(), "\nNothing has happened for %v. Starting again.\n", stallTime)
	start := time.Now()
	if report, err = b.testParts(ctx, sh, selection); err == nil && time.Since(start) > stallTime {
		b.lab.stalls.Add(1)
	}
	return report, err
}
