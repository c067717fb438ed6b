package testbed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/toolchain"
)

// Test runs the chosen tests on a side, offline. Each run starts from the built
// tree, and what it writes there is dropped.
//
// Tests that a crash cuts off are run again. expected names tests that may
// exist though the runner cannot list them beforehand, as with Go's subtests.
// A project that does not build gives a report whose whole suite is broken.
func (b *Bed) Test(ctx context.Context, side Side, selection toolchain.Selection, expected []string) (*toolchain.Report, error) {
	b.tested = true
	t, err := b.built(ctx, side, b.lab.validationCache())
	if exit := new(toolchain.ExitError); errors.As(err, &exit) {
		report := toolchain.NewReport()
		report.Broken[toolchain.WholeSuite] = exit.Tail
		return report, nil
	} else if err != nil {
		return nil, err
	}
	defer b.flushLog()
	sh := b.shell(t, sandbox.Scratch, b.lab.validationCache())
	report, err := b.testOnce(ctx, sh, selection)
	if err != nil {
		return nil, err
	}
	run := func(ids []string) (*toolchain.Report, error) {
		return b.testOnce(ctx, sh, toolchain.Selection{Tests: ids})
	}
	return report, finish(report, cutOff(report, report, slices.Concat(expected, selection.Tests, report.Unreached)), run)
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
func (b *Bed) testOnce(ctx context.Context, sh *shell, selection toolchain.Selection) (*toolchain.Report, error) {
	if b.lab.stalls.Load() >= habit {
		return b.plan.Test(ctx, sh, selection)
	}
	watched := *sh
	watched.spec.Limits.Idle = stallTime
	report, err := b.plan.Test(ctx, &watched, selection)
	if !errors.Is(err, errStalled) {
		return report, err
	}
	fmt.Fprintf(sh.Log(), "\nNothing has happened for %v. Starting again.\n", stallTime)
	start := time.Now()
	if report, err = b.plan.Test(ctx, sh, selection); err == nil && time.Since(start) > stallTime {
		b.lab.stalls.Add(1)
	}
	return report, err
}

// cutOff picks the ids that have no result yet, in units that crashed in run.
func cutOff(report, run *toolchain.Report, ids []string) []string {
	pending := map[string]bool{}
	for _, id := range ids {
		if _, ran := report.Results[id]; !ran && run.Crashed[toolchain.UnitOf(id)] {
			pending[id] = true
		}
	}
	return slices.Sorted(maps.Keys(pending))
}

// finish runs the pending tests until each has a result or is known to give none.
func finish(report *toolchain.Report, pending []string, run func([]string) (*toolchain.Report, error)) error {
	for len(pending) > 0 {
		again, err := run(pending)
		if err != nil {
			return err
		}
		for id, result := range again.Results {
			// A parent may run with a few of its subtests at a time, so its worst result counts.
			report.Record(id, result.Outcome, result.Message)
		}
		left := cutOff(report, again, pending)
		if len(left) == len(pending) {
			left = slices.DeleteFunc(left, func(id string) bool { return parentFailed(again, id) })
		}
		if len(left) < len(pending) {
			pending = left
			continue
		}
		// The crash came with several tests running at once, or with none.
		if len(pending) == 1 {
			return nil
		}
		if err := finish(report, pending[:len(pending)/2], run); err != nil {
			return err
		}
		pending = pending[len(pending)/2:]
	}
	return nil
}

// parentFailed reports whether a test above the subtest failed with no subtest
// of its own to blame, so that it never gets as far as this one.
func parentFailed(run *toolchain.Report, id string) bool {
	for parent, result := range run.Results {
		if result.Outcome == toolchain.Failed && strings.HasPrefix(id, parent+"/") {
			return true
		}
	}
	return false
}
