package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// The details of candidates that are not tried.
const (
	pastLimit    = "--limit was reached first"
	notJudged    = "`fixmine validate` has not judged it yet"
	notOurs      = "it is another shard's"
	heldPrefix   = "held back, since its commit message gives the answer away: "
	heldForForge = heldPrefix + "the tracker could not be reached"
	heldForFiles = heldPrefix + "the dataset's issues come from files; pass --issues again"
	heldForText  = heldPrefix + "it has no statement from the writer; pass --writer again"
)

// account settles all that needs no test run, and so comes out the same in each shard.
func (j *job) account(context.Context) (err error) {
	if j.past, err = readPast(j.shards, j.Dir); err != nil {
		return err
	} else if j.past.damage != nil && (j.state.Live || len(j.shards) > 0) { // A build mends it.
		return j.past.damage
	}
	mined := map[key]*entry{}
	if j.mined == nil {
		j.kept = j.past.tasks
		for _, d := range j.past.dropped {
			j.changes = append(j.changes, &entry{Dropped: d})
		}
		return nil
	}
	for change, err := range j.mined.Changes() {
		if err != nil {
			return err
		}
		e := newEntry(change)
		e.place, mined[keyOf(e.Dropped)], j.changes = len(j.changes), e, append(j.changes, e)
	}
	for _, old := range j.past.tasks {
		if j.stays(old.Dropped) {
			j.kept = append(j.kept, old)
			if now := mined[keyOf(old.Dropped)]; now != nil {
				old.reverted = old.reverted || now.reverted
			}
		}
	}
	j.keepIDs()
	dropCopies(j.changes, j.kept, mined)
	if err := j.dropSquashes(mined); err != nil {
		return err
	}
	j.changes = slices.DeleteFunc(j.changes, func(e *entry) bool { old := j.past.byKey[keyOf(e.Dropped)]; return old != nil && j.stays(old.Dropped) })
	for k, d := range j.past.dropped {
		until := j.state.Settings.For(d.Repo).Until
		if mined[k] == nil && j.past.byKey[k] == nil && j.stays(d) && (j.state.Sources[d.Repo].Path == "" || until != "" && d.LandedAt > until) {
			j.changes = append(j.changes, &entry{Dropped: d})
		}
	}
	for _, e := range j.changes {
		if e.Reason == "" && j.state.Live {
			j.settleOld(e)
		}
	}
	return nil
}

// stays reports whether what was exported of a change is not to be worked out again.
func (j *job) stays(d task.Dropped) bool {
	return (j.state.Live || j.state.Sources[d.Repo].Failure != "") && !j.merged[d.InstanceID]
}

// settleOld spares a refresh the candidates that were dropped for good, and holds back those that lack their issues.
func (j *job) settleOld(e *entry) {
	old, had := j.past.dropped[keyOf(e.Dropped)]
	switch {
	case had && j.stays(old) && old.BaseCommit == e.BaseCommit && (isJudged(old.Reason) || old.Detail == pastLimit && j.state.Settings.For(e.Repo).Limit > 0):
		e.drop(old.Reason, old.Detail)
	case e.unanswered:
		e.drop(task.NotTried, heldForForge)
	case j.state.Settings.For(e.Repo).UsesIssueFiles && len(j.state.Sources[e.Repo].IssueFiles) == 0:
		e.drop(task.NotTried, heldForFiles)
	}
}

// isJudged reports whether a reason is a lasting one of validation's.
func isJudged(reason task.Reason) bool {
	return slices.Contains([]task.Reason{task.TooLarge, task.PassesBefore, task.NoNewTest, task.FailsAfter, task.Flaky}, reason)
}

// keepIDs gives each exported task the id that it has. Mining can give another
// once a forge tells the pull request's number, or no longer can.
func (j *job) keepIDs() {
	taken := map[string]*entry{}
	for _, old := range j.past.tasks {
		taken[old.InstanceID] = cmp.Or(taken[old.InstanceID], old)
	}
	for _, e := range j.changes {
		if old := j.past.byKey[keyOf(e.Dropped)]; old != nil {
			e.InstanceID = old.InstanceID
		} else if e.namesake = taken[e.InstanceID]; e.namesake != nil {
			e.InstanceID = e.InstanceID[:strings.LastIndex(e.InstanceID, "-")+1] + e.FixCommit[:12]
		}
	}
}

// candidates are by repository, each in the order of [byPromise].
func (j *job) candidates() map[string][]*entry {
	open := map[string][]*entry{}
	for _, e := range j.changes {
		if e.Reason == "" {
			open[e.Repo] = append(open[e.Repo], e)
		}
	}
	for _, list := range open {
		slices.SortFunc(list, byPromise)
	}
	return open
}

// change reads all of a mined change.
func (j *job) change(e *entry) (task.Change, error) {
	change, err := j.mined.Change(e.place)
	change.Task.InstanceID = e.InstanceID
	return change, err
}
