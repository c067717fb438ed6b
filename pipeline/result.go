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
	// Dir is the dataset's directory.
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
	// Unjudged counts the candidates, and the tasks that were validated again, which could not be
	// set up, timed out or met a fault of the machine. A later call tries them again.
	Unjudged int
	// Bygone counts those of them that a refreshed dataset had recorded so already, and has later tasks than.
	// They say nothing of whether it keeps up.
	Bygone int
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
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := j.tallyRepo(r, settings, candidates[settings.Repo]); err != nil {
			return err
		}
		if err := j.tallyRevalidations(r, settings); err != nil {
			return err
		}
	}
	j.result = r
	r.sort(j.past)
	return nil
}

func (j *job) tallyRepo(r *Result, settings task.Settings, candidates []*entry) error {
	byCount := func(a, b task.Tally) int { return a.Count - b.Count }
	room := j.room(settings)
	kept := j.keptOf[settings.Repo]
	// A build has tried the candidates that come before the last of the tasks that have filled its limit.
	var last *entry
	if len(kept) > 0 && !j.state.Live {
		last = slices.MaxFunc(kept, byPromise)
	}
	ran := false
	unready := ""
	for _, e := range candidates {
		verdict, found, err := j.verdict(e, settings)
		if err != nil {
			return err
		}
		failedBefore := found && verdict.Reason != "" && last != nil && byPromise(e, last) < 0
		switch {
		case !found && !j.owns(e):
			verdict = task.Verdict{Reason: task.NotTried, Detail: notOurs}
		case room == 0 && !failedBefore:
			verdict = task.Verdict{Reason: task.NotTried, Detail: pastLimit}
		case !found:
			verdict = task.Verdict{Reason: task.NotTried, Detail: notJudged}
		case verdict.Reason == task.SetupFailed || verdict.Reason == task.InfraError:
			unready = cmp.Or(unready, "no candidate could be set up: "+firstLine(verdict.Detail))
		default:
			ran = true
		}
		if isUnjudged(verdict.Reason) {
			r.Unjudged++
			if j.isBygone(e) {
				r.Bygone++
			}
		}
		if verdict.Reason == "" {
			room--
			r.rows = append(r.rows, e)
		} else {
			dropped := e.Dropped
			dropped.Reason = verdict.Reason
			dropped.Detail = verdict.Detail
			r.Dropped = append(r.Dropped, dropped)
		}
		r.Skipped = slices.MaxFunc([]task.Tally{r.Skipped, verdict.Skipped}, byCount)
		r.Failing = slices.MaxFunc([]task.Tally{r.Failing, verdict.Failing}, byCount)
	}
	// Old failures are tried again each time, and say nothing of a repository that has tasks.
	isNew := func(e *entry) bool {
		_, had := j.past.dropped[keyOf(e.Dropped)]
		return !had
	}
	if ran || len(kept) > 0 && !slices.ContainsFunc(candidates, isNew) {
		unready = ""
	}
	if cause := cmp.Or(j.state.Sources[settings.Repo].Failure, j.unready[settings.Repo], unready); cause != "" {
		r.Failed = append(r.Failed, Failure{settings.Repo, cause})
	}
	return nil
}

func isUnjudged(reason task.Reason) bool { return reason.Retried() && reason != task.NotTried }

func (j *job) isBygone(e *entry) bool {
	k := keyOf(e.Dropped)
	if !j.state.Live || !j.past.ownDropped[k] || !isUnjudged(j.past.dropped[k].Reason) {
		return false
	}
	return slices.ContainsFunc(j.keptOf[e.Repo], func(kept *entry) bool { return kept.LandedAt > e.LandedAt })
}

// sort orders the rows and the dropped changes, and sets what follows from them.
func (r *Result) sort(old *past) {
	slices.SortFunc(r.rows, func(a, b *entry) int { return byLanding(a.Dropped, b.Dropped) })
	slices.SortFunc(r.Dropped, byLanding)
	r.Tasks = make([]task.Task, len(r.rows))
	r.New = 0
	r.HeldBack = 0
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
