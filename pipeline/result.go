package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

// Result accounts for every change in the window. Its lists go by landing time.
type Result struct {
	// Dir is the dataset's folder.
	Dir string
	// Candidates counts the changes that touch tests and source.
	Candidates int
	// Tasks have only their repository, id, commits, times, kind and statement's
	// source. [Tasks] streams the dataset's whole rows.
	Tasks []task.Task
	// New counts those that the dataset did not have before.
	New int
	// Dropped includes the candidates that have no verdict yet, as not tried.
	Dropped []task.Dropped
	// HeldBack counts those of them that wait for a better statement than their commit's message.
	HeldBack int
	// Failed are the repositories that could not be mined, or in which nothing could be set up.
	Failed []Failure
	// Skipped and Failing are the largest numbers of tests that one candidate
	// saw skip, or fail, with the fix and without it.
	Skipped, Failing task.Tally

	// Live says that the dataset has been refreshed, and keeps its tasks as they are.
	Live bool

	// Merged names the work whose shards [Merge] has joined.
	Merged string

	// rows are the entries of Tasks.
	rows []*entry
}

// Failure is that of one repository among several.
type Failure struct {
	Repo  string `json:"repo"`
	Cause string `json:"cause"`
}

// tally makes the result from the verdicts that there are.
func (j *job) tally(ctx context.Context) error {
	r := &Result{Dir: j.Dir, Live: j.state.Live, Failed: slices.Clone(j.leftOut), rows: slices.Clone(j.kept)}
	for _, e := range j.changes {
		if e.Reason != "" {
			r.Dropped = append(r.Dropped, e.Dropped)
		}
	}
	candidates := j.candidates()
	for _, settings := range j.state.Settings.Each() {
		if err := cmp.Or(ctx.Err(), j.tallyRepo(r, settings, candidates[settings.Repo])); err != nil {
			return err
		}
	}
	j.result = r
	r.sort(j.past)
	return nil
}

func (j *job) tallyRepo(r *Result, settings task.Settings, candidates []*entry) error {
	byCount := func(a, b task.Tally) int { return a.Count - b.Count }
	held, ran, cause := 0, false, cmp.Or(j.state.Sources[settings.Repo].Failure, j.unready[settings.Repo])
	for _, e := range candidates {
		change, err := j.change(e)
		if err != nil {
			return err
		}
		verdict, ok := j.store().Verdict(change, settings)
		switch {
		case !ok && !j.owns(e):
			verdict = task.Verdict{Reason: task.NotTried, Detail: notOurs}
		case settings.Limit > 0 && held == settings.Limit:
			verdict = task.Verdict{Reason: task.NotTried, Detail: pastLimit}
		case !ok:
			verdict = task.Verdict{Reason: task.NotTried, Detail: notJudged}
		case verdict.Reason == task.SetupFailed || verdict.Reason == task.InfraError:
			cause = cmp.Or(cause, "no candidate could be set up: "+strings.TrimSpace(strings.SplitN(verdict.Detail, "\n", 2)[0]))
		default:
			ran = true
		}
		if verdict.Reason == "" {
			held, r.rows = held+1, append(r.rows, e)
		} else {
			r.Dropped = append(r.Dropped, change.Drop(verdict.Reason, verdict.Detail))
		}
		r.Skipped = slices.MaxFunc([]task.Tally{r.Skipped, verdict.Skipped}, byCount)
		r.Failing = slices.MaxFunc([]task.Tally{r.Failing, verdict.Failing}, byCount)
	}
	// A live dataset tries old failures again at each refresh, and they say nothing of its repository.
	isNew := func(e *entry) bool { _, had := j.past.dropped[keyOf(e.Dropped)]; return !had }
	if j.state.Live && len(candidates) > 0 && !slices.ContainsFunc(candidates, isNew) && slices.ContainsFunc(j.kept, func(e *entry) bool { return e.Repo == settings.Repo }) {
		return nil
	} else if cause != "" && !ran {
		r.Failed = append(r.Failed, Failure{settings.Repo, cause})
	}
	return nil
}

// sort orders the rows and the dropped changes, and sets what follows from them.
func (r *Result) sort(old *past) {
	slices.SortFunc(r.rows, func(a, b *entry) int { return byLanding(a.Dropped, b.Dropped) })
	slices.SortFunc(r.Dropped, byLanding)
	r.Tasks, r.New, r.HeldBack = make([]task.Task, len(r.rows)), 0, 0
	r.Candidates = dataset.Count(len(r.rows), r.Dropped).Candidates
	for i, e := range r.rows {
		if r.Tasks[i] = e.summary(); !old.own[keyOf(e.Dropped)] {
			r.New++
		}
	}
	for _, d := range r.Dropped {
		if d.Reason == task.NotTried && strings.HasPrefix(d.Detail, heldPrefix) {
			r.HeldBack++
		}
	}
}
