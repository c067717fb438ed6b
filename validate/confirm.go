package validate

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/toolchain"
)

// confirmations is how often a fail-to-pass test runs on each side.
const confirmations = 3

// runs are the reports of one side.
type runs []*toolchain.Report

func (r runs) count(id string, outcome toolchain.Outcome) (n int) {
	for _, report := range r {
		if report.Results[id].Outcome == outcome {
			n++
		}
	}
	return n
}

// failures also counts the runs in which the test could not be built.
func (r runs) failures(id string) int {
	n := r.count(id, toolchain.Failed)
	for _, report := range r {
		if report.Unbuilt(id) {
			n++
		}
	}
	return n
}

// confirm returns those of the tests that fail three times before the fix, pass
// three times after it, and never do otherwise. They are sorted.
func (t *trial) confirm(ctx context.Context, ids []string) ([]string, error) {
	ids = slices.DeleteFunc(slices.Sorted(slices.Values(ids)), t.wavers)
	for _, step := range []struct {
		side testbed.Side
		// agreeing counts the runs so far that show what is wanted.
		agreeing func(id string) int
	}{
		{testbed.Before, func(id string) int { return t.before.failures(id) }},
		{testbed.After, func(id string) int { return t.after.count(id, toolchain.Passed) }},
		// An old test that was unbuildable counts only because it fails on the base too.
		{testbed.Base, func(id string) int {
			if n := t.base.count(id, toolchain.Failed); n > 0 {
				return n
			}
			return confirmations
		}},
	} {
		short := func(id string) bool { return step.agreeing(id) < confirmations }
		for round := 1; round < confirmations && slices.ContainsFunc(ids, short); round++ {
			chosen := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !short(id) })
			if _, err := t.test(ctx, step.side, toolchain.Selection{Tests: chosen}); err != nil {
				return nil, err
			}
			ids = slices.DeleteFunc(ids, t.wavers)
		}
		ids = slices.DeleteFunc(ids, short)
	}
	return ids, nil
}

// wavers reports whether a run has shown the test not to be fail-to-pass.
func (t *trial) wavers(id string) bool {
	return t.before.count(id, toolchain.Passed) > 0 || t.after.count(id, toolchain.Failed) > 0 ||
		t.base.count(id, toolchain.Passed) > 0 && t.before.count(id, toolchain.Failed) == 0
}

func unitsOf(ids []string) []string {
	var units []string
	for _, id := range ids {
		units = append(units, toolchain.UnitOf(id))
	}
	slices.Sort(units)
	return slices.Compact(units)
}
