package pipeline

import (
	"cmp"
	"slices"

	"github.com/fixmine/fixmine/task"
)

// Result accounts for every change in the window. Its lists go by landing time.
type Result struct {
	// Dir is the dataset's folder.
	Dir string
	// Candidates counts the changes that mining left for validation.
	Candidates int
	// Tasks lack their SealedCommit, which the dataset has.
	Tasks []task.Task
	// Dropped includes the candidates that have no verdict yet, as not tried.
	Dropped []task.Dropped
	// Skipped and Failing are the largest numbers of tests that one candidate
	// saw skip, or fail, with the fix and without it.
	Skipped, Failing task.Tally
}

func (j *job) result() *Result {
	settings := j.state.Settings
	result := &Result{Dir: j.Dir}
	for _, change := range j.changes {
		if change.Reason != "" {
			result.Dropped = append(result.Dropped, change.Drop(change.Reason, change.Detail))
		}
	}
	byCount := func(a, b task.Tally) int { return a.Count - b.Count }
	for _, change := range candidates(j.changes) {
		result.Candidates++
		verdict, ok := j.store().Verdict(change, settings)
		if settings.Limit > 0 && len(result.Tasks) == settings.Limit {
			verdict = task.Verdict{Reason: task.NotTried, Detail: "--limit was reached first"}
		} else if !ok {
			verdict = task.Verdict{Reason: task.NotTried, Detail: "`fixmine validate` has not judged it yet"}
		}
		if verdict.Reason == "" {
			result.Tasks = append(result.Tasks, verdict.Complete(change.Task))
		} else {
			result.Dropped = append(result.Dropped, change.Drop(verdict.Reason, verdict.Detail))
		}
		result.Skipped = slices.MaxFunc([]task.Tally{result.Skipped, verdict.Skipped}, byCount)
		result.Failing = slices.MaxFunc([]task.Tally{result.Failing, verdict.Failing}, byCount)
	}
	slices.SortFunc(result.Tasks, func(a, b task.Task) int {
		return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
	})
	slices.SortFunc(result.Dropped, func(a, b task.Dropped) int {
		return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
	})
	return result
}
