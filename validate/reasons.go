package validate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// The first line of a detail goes into the manifest. Logs and messages, which
// can name the machine, come after it.
func dropped(reason task.Reason, format string, args ...any) task.Verdict {
	return task.Verdict{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// nothingFails is the verdict for changed tests of which none fails before the fix.
func nothingFails(focus *language.Report) task.Verdict {
	passed := testbed.Having(language.Passed, focus)
	skipped := testbed.Tally(language.Skipped, focus)
	var verdict task.Verdict
	switch {
	case len(passed) > 0:
		verdict = dropped(task.PassesBefore, "no changed test fails without the fix: %d pass and %d skip", len(passed), skipped.Count)
	case skipped.Count > 0:
		verdict = dropped(task.FailsAfter, "every changed test is skipped\n%s", skipped.Cause)
	default:
		verdict = dropped(task.NoTests, "the changed files hold no test that the test command runs here")
	}
	verdict.Skipped = skipped
	return verdict
}

// nothingPasses tells a fix that breaks the suite from a suite that does not run.
func (t *trial) nothingPasses(ctx context.Context, after *language.Report) (task.Verdict, error) {
	passedOnce := func(id string) bool { return t.after.count(id, language.Passed) > 0 }
	if failed := testbed.Having(language.Failed, after); slices.ContainsFunc(failed, passedOnce) {
		return t.noTask(ctx, nil, nil)
	}
	base, err := t.test(ctx, testbed.Base, language.Selection{})
	if err != nil {
		return task.Verdict{}, err
	}
	verdict := dropped(task.FailsAfter, "no test passes with the fix\n%s", evidence(after))
	if len(testbed.Having(language.Passed, base)) == 0 && (len(after.Broken) > 0 || len(after.Results) == 0) {
		verdict = dropped(task.SetupFailed, "the suite does not run, with or without the fix\n%s", evidence(after))
	}
	verdict.Skipped = testbed.Tally(language.Skipped, after)
	verdict.Failing = testbed.Tally(language.Failed, after)
	return verdict, nil
}

func evidence(report *language.Report) string {
	if units := slices.Sorted(maps.Keys(report.Broken)); len(units) > 0 {
		return testbed.LastLines(report.Broken[units[0]])
	}
	for _, outcome := range []language.Outcome{language.Failed, language.Skipped} {
		if tally := testbed.Tally(outcome, report); tally.Count > 0 {
			return tally.Cause
		}
	}
	return "the test command found no test"
}

// noTask says why no test is fail-to-pass. failing had looked so at first.
func (t *trial) noTask(ctx context.Context, failing, unbuilt []string) (task.Verdict, error) {
	verdict, err := t.whyNoTask(ctx, failing, unbuilt)
	verdict.Skipped = testbed.Tally(language.Skipped, t.first)
	verdict.Failing = testbed.Tally(language.Failed, t.first)
	return verdict, err
}

func (t *trial) whyNoTask(ctx context.Context, failing, unbuilt []string) (task.Verdict, error) {
	after := t.first
	for _, unit := range t.changed {
		if !after.Unbuilt(unit + "::") {
			continue
		}
		if missing := t.workspace.NotInstalled(); missing != "" {
			return dropped(task.SetupFailed, "the dependencies of %s could not be installed\n%s", unit, missing), nil
		}
		cause := cmp.Or(after.Broken[unit], evidence(after))
		return dropped(task.FailsAfter, "%s does not build or import with the fix\n%s", unit, testbed.LastLines(cause)), nil
	}
	if stillFailing := t.failingInChangedUnits(); len(stillFailing) > 0 {
		// Those that fail on the untouched base too say nothing about this change.
		base, err := t.test(ctx, testbed.Base, language.Selection{Tests: stillFailing})
		if err != nil {
			return task.Verdict{}, err
		}
		for _, id := range stillFailing {
			if t.after.count(id, language.Passed) > 0 {
				failing = append(failing, id)
			} else if base.Results[id].Outcome != language.Failed {
				return dropped(task.FailsAfter, "%s fails with the fix\n%s", language.Summary(id), after.Results[id].Message), nil
			}
		}
	}
	switch {
	case len(failing) > 0:
		return dropped(task.Flaky, "%s does not give the same result in every run", language.Summary(failing[0])), nil
	case len(unbuilt) > 0:
		return dropped(task.NoNewTest, "the %d tests that do not build before the fix all pass on the untouched base", len(unbuilt)), nil
	default:
		return dropped(task.PassesBefore, "no test that passes with the fix fails without it"), nil
	}
}

func (t *trial) failingInChangedUnits() (ids []string) {
	for _, r := range t.after {
		for _, id := range testbed.Having(language.Failed, r.Report) {
			if len(t.changed) == 0 || slices.Contains(t.changed, language.UnitOf(id)) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
