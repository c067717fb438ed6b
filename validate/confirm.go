package validate

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testbed"
)

// confirmations is how often a fail-to-pass test runs on each side.
const confirmations = 3

// run is one report, and how much was run for it.
type run struct {
	*language.Report
	scope testbed.Scope
}

// runs are those of one side.
type runs []run

// from returns the runs of the scope and of wider ones.
func (r runs) from(scope testbed.Scope) runs {
	return slices.DeleteFunc(slices.Clone(r), func(one run) bool { return one.scope < scope })
}

// in returns the runs of just that scope.
func (r runs) in(scope testbed.Scope) runs {
	return slices.DeleteFunc(slices.Clone(r), func(one run) bool { return one.scope != scope })
}

func (r runs) count(id string, outcome language.Outcome) (n int) {
	for _, one := range r {
		if one.Results[id].Outcome == outcome {
			n++
		}
	}
	return n
}

// failures also counts the runs in which the test could not be built.
func (r runs) failures(id string) int {
	n := r.count(id, language.Failed)
	for _, one := range r {
		if one.Unbuilt(id) {
			n++
		}
	}
	return n
}

// confirm returns those of the tests that fail three times before the fix, pass three times
// after it, and never do otherwise. They are sorted. A test is run by itself, which is
// cheapest, unless its result depends on the tests that come before it.
func (t *trial) confirm(ctx context.Context, ids []string) (confirmed []string, _ error) {
	for _, scope := range testbed.Scopes() {
		held, err := t.confirmIn(ctx, scope, ids)
		if err != nil {
			return nil, err
		}
		confirmed = append(confirmed, held...)
		if ids, err = t.needingMore(ctx, scope, testbed.Without(ids, held)); err != nil {
			return nil, err
		}
	}
	slices.Sort(confirmed)
	return confirmed, nil
}

// confirmIn goes by the runs of the scope and of wider ones.
func (t *trial) confirmIn(ctx context.Context, scope testbed.Scope, ids []string) ([]string, error) {
	wavers := func(id string) bool { return t.wavers(id, scope) }
	ids = slices.DeleteFunc(slices.Sorted(slices.Values(ids)), wavers)
	for _, side := range []testbed.Side{testbed.After, testbed.Before, testbed.Base} {
		short := func(id string) bool { return t.agreeing(side, scope, id) < confirmations }
		for round := 1; round < confirmations && slices.ContainsFunc(ids, short); round++ {
			chosen := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !short(id) })
			if _, err := t.test(ctx, side, scope.Select(chosen)); err != nil {
				return nil, err
			}
			ids = slices.DeleteFunc(ids, wavers)
		}
		ids = slices.DeleteFunc(ids, short)
	}
	return ids, nil
}

// agreeing counts the runs so far that show what is wanted of a fail-to-pass test.
func (t *trial) agreeing(side testbed.Side, scope testbed.Scope, id string) int {
	switch side {
	case testbed.Before:
		return t.before.from(scope).failures(id)
	case testbed.After:
		return t.after.from(scope).count(id, language.Passed)
	}
	// An old test that was unbuildable counts only because it fails on the base too.
	if n := t.base.from(scope).count(id, language.Failed); n > 0 {
		return n
	}
	return confirmations
}

// wavers reports whether a run of the scope, or of a wider one, has shown the test not to be fail-to-pass.
func (t *trial) wavers(id string, scope testbed.Scope) bool {
	before := t.before.from(scope)
	passesOnBase := t.base.from(scope).count(id, language.Passed) > 0 && before.count(id, language.Failed) == 0
	return before.count(id, language.Passed) > 0 || t.after.from(scope).count(id, language.Failed) > 0 || passesOnBase
}

// needingMore returns the tests that are fail-to-pass in every wider run, and twice out of two are not
// in this scope. That tells a test which depends on others from one that is flaky.
func (t *trial) needingMore(ctx context.Context, scope testbed.Scope, ids []string) (needing []string, _ error) {
	if scope == testbed.WholeSuite {
		return nil, nil
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return t.wavers(id, scope+1) })
	sides := []testbed.Side{testbed.After, testbed.Before}
	if t.runaways != nil { // A test that ends by itself was only running when the time was up.
		sides = sides[:1]
	}
	for _, side := range sides {
		suspects := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return t.contrary(side, scope, id) == 0 })
		if slices.ContainsFunc(suspects, func(id string) bool { return t.contrary(side, scope, id) == 1 }) {
			if _, err := t.test(ctx, side, scope.Select(suspects)); err != nil {
				return nil, err
			}
		}
		for _, id := range suspects {
			if t.contrary(side, scope, id) > 1 && !slices.Contains(needing, id) {
				needing = append(needing, id)
			}
		}
	}
	return needing, nil
}

// contrary counts the runs of just that scope in which the test was not fail-to-pass. It is zero if it was in any.
func (t *trial) contrary(side testbed.Side, scope testbed.Scope, id string) int {
	own := t.runsOf(side).in(scope)
	passes := own.count(id, language.Passed)
	others := own.count(id, language.Failed) + own.count(id, language.Skipped)
	switch {
	case side == testbed.After && passes == 0:
		return others
	case side == testbed.Before && others == 0:
		return passes
	}
	return 0
}
