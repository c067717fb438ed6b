package validate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// trial is the runs of one candidate, the cheapest first.
type trial struct {
	tester
	suiteRuns int
	// changed holds the units that the test patch defines tests in.
	changed []string
	// fixFiles are the paths of the fix's own patch.
	fixFiles []string
	// before, after and base hold every run on each side.
	before, after, base runs
	// first is the first run of the whole suite after the fix, or the run that made one needless.
	first *language.Report
}

func (t *trial) run(ctx context.Context, testFiles []string) (task.Verdict, error) {
	units, onlyUnits := t.workspace.Units(testFiles)
	t.changed = units
	if onlyUnits {
		if verdict, err := t.tryChanged(ctx); verdict.Reason != "" || err != nil {
			return verdict, err
		}
	}
	var suites [2][]*language.Report
	for range t.suiteRuns {
		for i, side := range []testbed.Side{testbed.After, testbed.Before} {
			report, err := t.test(ctx, side, language.Selection{})
			if err != nil {
				return task.Verdict{}, err
			}
			if t.first = cmp.Or(t.first, report); side == testbed.After && len(testbed.Having(language.Passed, report)) == 0 {
				return t.nothingPasses(ctx, report)
			}
			suites[i] = append(suites[i], report)
		}
	}
	return t.decide(ctx, suites[0], suites[1])
}

// tryChanged gives a verdict if the changed tests alone show that there is no task.
func (t *trial) tryChanged(ctx context.Context) (task.Verdict, error) {
	before, err := t.test(ctx, testbed.Before, language.Selection{Units: t.changed})
	if testbed.Overran(err) { // That may be the fault which the fix mends.
		return task.Verdict{}, nil
	}
	if err != nil || len(before.Broken)+len(before.Crashed) > 0 {
		return task.Verdict{}, err
	}
	failing := testbed.Having(language.Failed, before)
	if len(failing) == 0 {
		return nothingFails(before), nil
	}
	// Those that fail may always do so, for want of the network, say. Or they need their neighbours.
	var first *language.Report
	for _, scope := range []testbed.Scope{testbed.OnlyTests, testbed.TheirUnits} {
		after, err := t.test(ctx, testbed.After, scope.Select(failing))
		mended := func(id string) bool { return after.Results[id].Outcome != language.Failed }
		if err != nil || slices.ContainsFunc(failing, mended) || len(testbed.Having(language.Passed, before)) == 0 {
			return task.Verdict{}, err
		}
		first = cmp.Or(first, after)
	}
	t.first = first
	verdict, err := t.noTask(ctx, nil, nil)
	if err != nil || verdict.Reason != task.FailsAfter {
		return verdict, err
	}
	return t.tryInSuite(ctx, failing, verdict)
}

// tryInSuite takes a verdict back if a test that fails in its unit passes with the fix in the
// whole suite, since it needs what another unit has done.
func (t *trial) tryInSuite(ctx context.Context, failing []string, verdict task.Verdict) (task.Verdict, error) {
	suite, err := t.test(ctx, testbed.After, language.Selection{})
	if testbed.Overran(err) {
		return verdict, nil
	}
	if err != nil {
		return task.Verdict{}, err
	}
	passes := func(id string) bool { return suite.Results[id].Outcome == language.Passed }
	if !slices.ContainsFunc(failing, passes) {
		return verdict, nil
	}
	// The confirmation finds out for itself how much has to run.
	t.after = t.after.in(testbed.WholeSuite)
	t.first = suite
	return task.Verdict{}, nil
}

func (t *trial) test(ctx context.Context, side testbed.Side, selection language.Selection) (*language.Report, error) {
	var expected []string
	if t.first != nil && len(selection.Tests) == 0 {
		expected = testbed.Having(language.Passed, t.first)
	}
	report, err := t.tester.test(ctx, side, selection, expected)
	if err == nil {
		all := t.runsOf(side)
		*all = append(*all, run{report, testbed.ScopeOf(selection)})
	}
	return report, err
}

func (t *trial) runsOf(side testbed.Side) *runs {
	switch side {
	case testbed.Before:
		return &t.before
	case testbed.After:
		return &t.after
	default:
		return &t.base
	}
}

// decide sorts the tests that pass after the fix by what they did before it.
func (t *trial) decide(ctx context.Context, after, before []*language.Report) (task.Verdict, error) {
	var failing, unbuilt, passing []string
	names := newNames(time.Now(), t.workspace.TestSources)
	passedBefore := testbed.Having(language.Passed, before...)
	for _, id := range testbed.Having(language.Passed, after...) {
		switch {
		case names.unstable(id), t.describesFix(id):
		case before[0].Unbuilt(id):
			unbuilt = append(unbuilt, id)
		case t.before.count(id, language.Failed) > 0:
			failing = append(failing, id)
		default:
			if _, passed := slices.BinarySearch(passedBefore, id); passed {
				passing = append(passing, id)
			}
		}
	}
	if len(unbuilt) > 0 {
		if _, err := t.test(ctx, testbed.Base, language.Selection{Units: testbed.UnitsOf(unbuilt)}); err != nil {
			return task.Verdict{}, err
		}
	}
	for _, id := range unbuilt {
		if t.base.count(id, language.Passed) > 0 {
			passing = append(passing, id)
		} else {
			failing = append(failing, id)
		}
	}
	failToPass, err := t.confirm(ctx, failing)
	if err != nil {
		return task.Verdict{}, err
	}
	if len(failToPass) == 0 {
		return t.noTask(ctx, failing, unbuilt)
	}
	passing = slices.DeleteFunc(passing, func(id string) bool {
		return t.after.count(id, language.Failed)+t.before.count(id, language.Failed)+t.base.count(id, language.Failed) > 0
	})
	slices.Sort(passing)
	return task.Verdict{
		FailToPass: failToPass,
		PassToPass: passing,
		Skipped:    testbed.Tally(language.Skipped, after[0], before[0]),
		Failing:    testbed.Tally(language.Failed, after[0], before[0]),
	}, nil
}

// describesFix reports whether a test lives in a file of the fix's, which rewrites it. It is
// then no hidden test, and nobody is told what it wants.
func (t *trial) describesFix(id string) bool {
	file, name, _ := strings.Cut(id, "::")
	var before, after string
	if slices.Contains(t.fixFiles, file) && !layout.MayHoldTests(file) {
		before = language.Text(t.workspace.Files(), file)
		after = language.Text(t.workspace.FixedFiles(), file)
	}
	return all.IsUnfair(file, name, before, after)
}
