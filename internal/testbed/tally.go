package testbed

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// Having lists the tests that have the outcome in every one of the reports, sorted.
func Having(outcome language.Outcome, reports ...*language.Report) []string {
	var ids []string
	for id := range reports[0].Results {
		if !slices.ContainsFunc(reports, func(r *language.Report) bool { return r.Results[id].Outcome != outcome }) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// Tally counts those tests, and finds the commonest cause among them.
func Tally(outcome language.Outcome, reports ...*language.Report) task.Tally {
	ids := Having(outcome, reports...)
	causes := map[string]int{}
	for _, id := range ids {
		if message := reports[0].Results[id].Message; message != "" {
			causes[message]++
		}
	}
	tally := task.Tally{Count: len(ids)}
	if len(causes) > 0 {
		tally.Cause = slices.MinFunc(slices.Collect(maps.Keys(causes)), func(a, b string) int {
			return cmp.Or(causes[b]-causes[a], cmp.Compare(a, b))
		})
		tally.CauseCount = causes[tally.Cause]
	}
	return tally
}
