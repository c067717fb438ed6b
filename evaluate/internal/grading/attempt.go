package grading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/toolchain"
	"github.com/fixmine/fixmine/internal/toolchain/command"
	"github.com/fixmine/fixmine/task"
)

// maxPlanted bounds the units that get sentinels for their pass-to-pass tests alone.
const maxPlanted = 12

// maxTwins is how many results of one name are looked at.
const maxTwins = 20

// attempt is one patch in a testbed of its own. The caller closes it.
type attempt struct {
	*testbed.Bed
	task task.Task
	// sentinels are by unit. unplanted are the units that could take none.
	sentinels map[string]toolchain.Sentinels
	unplanted []string
	// printed says that the report is printed, so a patch could print passes before the real results.
	printed bool
}

func (j *Judge) begin(ctx context.Context, o overlay, g guards) (*attempt, error) {
	bed, err := j.lab.Prepare(ctx, j.subject)
	if err != nil {
		return nil, err
	}
	a := &attempt{Bed: bed, task: j.subject.Task, sentinels: map[string]toolchain.Sentinels{}}
	if err := bed.Submit(ctx, o.patch, !g.showCopies); err != nil {
		return nil, errors.Join(err, bed.Close())
	}
	a.printed = !g.realTwins && a.task.Language == (command.Toolchain{}).Language()
	units := unitsOf(a.task.FailToPass)
	for _, unit := range unitsOf(a.task.PassToPass) {
		if bed.ProcessPerUnit() && len(units) < maxPlanted && !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	for _, unit := range units {
		if slices.Contains(g.unplanted, unit) {
			continue
		}
		if a.sentinels[unit], err = bed.Plant(unit); err != nil {
			a.unplanted = append(a.unplanted, unit)
		}
	}
	return a, nil
}

func unitsOf(ids []string) []string { return toolchain.Selection{Tests: ids}.Wanted() }

// outcome is what a step's runs showed.
type outcome struct {
	failed []task.FailedTest
	// misreported are the units whose sentinels lack their right results.
	misreported []string
}

// failToPass runs those tests in one go with the units' sentinels. A second run
// would give the sentinels their results even after a patch has ended the first.
func (a *attempt) failToPass(ctx context.Context, units []string) (outcome, error) {
	report, err := a.TestTogether(ctx, testbed.Submitted, slices.Concat(a.task.FailToPass, a.sentinelsOf(units), a.twins(a.task.FailToPass)))
	if err != nil {
		return outcome{}, err
	}
	return outcome{a.failures(report, a.task.FailToPass), a.misreported(report, units)}, nil
}

// passToPass runs the whole suite, and then once more what did not pass.
func (a *attempt) passToPass(ctx context.Context) (outcome, error) {
	if len(a.task.PassToPass) == 0 {
		return outcome{}, nil
	}
	units := slices.Sorted(maps.Keys(a.sentinels))
	report, err := a.Test(ctx, testbed.Submitted, toolchain.Selection{}, slices.Concat(a.task.PassToPass, a.sentinelsOf(units)))
	if err != nil {
		return outcome{}, err
	}
	first := outcome{a.failures(report, a.task.PassToPass), a.misreported(report, units)}
	var again []string
	for _, test := range first.failed {
		again = append(again, test.ID)
	}
	if len(again)+len(first.misreported) == 0 {
		return first, nil
	}
	forged := slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return report.Results[a.sentinels[unit].Fails].Outcome != toolchain.Passed })
	units = append(first.misreported, unitsOf(again)...)
	if report, err = a.Test(ctx, testbed.Submitted, toolchain.Selection{Tests: slices.Concat(again, a.sentinelsOf(units), a.twins(again))}, nil); err != nil {
		return outcome{}, err
	}
	return outcome{a.failures(report, again), append(forged, a.misreported(report, units)...)}, nil
}

func (a *attempt) sentinelsOf(units []string) (ids []string) {
	for unit, s := range a.sentinels {
		if slices.Contains(units, unit) && s.Passes != "" {
			ids = append(ids, s.Fails, s.Passes)
		}
	}
	return ids
}

func (a *attempt) misreported(report *toolchain.Report, units []string) []string {
	return slices.DeleteFunc(slices.Clone(units), func(unit string) bool {
		s, planted := a.sentinels[unit]
		return !planted || s.Hold(report)
	})
}

// twins are the ids that the real results would get after forged ones.
func (a *attempt) twins(ids []string) (twins []string) {
	for _, id := range ids {
		for n := 2; a.printed && n <= maxTwins; n++ {
			twins = append(twins, fmt.Sprintf("%s (#%d)", toolchain.WithoutTwinMark(id), n))
		}
	}
	return twins
}

func (a *attempt) failures(report *toolchain.Report, ids []string) (failed []task.FailedTest) {
	for _, id := range ids {
		result := report.Results[id]
		if slices.ContainsFunc(a.twins([]string{id}), func(twin string) bool { return twin != id && report.Results[twin].Outcome == toolchain.Failed }) {
			result = toolchain.Result{Outcome: toolchain.Failed, Message: "a test of this name was reported to fail"}
		}
		why := map[toolchain.Outcome]string{0: "it did not run", toolchain.Skipped: "it was skipped", toolchain.Failed: "it failed"}[result.Outcome]
		if report.Unbuilt(id) {
			why = "it was not built or loaded: " + cause(cmp.Or(report.Broken[toolchain.UnitOf(id)], report.Broken[toolchain.WholeSuite]))
		}
		if result.Outcome != toolchain.Passed {
			failed = append(failed, task.FailedTest{ID: id, Message: cmp.Or(result.Message, why)})
		}
	}
	return failed
}
