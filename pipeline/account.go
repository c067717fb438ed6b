package pipeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/store"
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
	if j.past, err = readPast(j.Dir, j.shards); err != nil {
		return err
	}
	if j.past.damage != nil && (j.state.Live || len(j.shards) > 0) { // Otherwise the verdicts may give the same files again.
		return j.past.damage
	}
	mined, err := j.readChanges()
	if err != nil {
		return err
	}
	j.keepTasks(mined)
	j.keepIDs()
	dropCopies(j.changes, j.kept, mined)
	if err := j.dropSquashes(mined); err != nil {
		return err
	}
	j.changes = slices.DeleteFunc(j.changes, func(e *entry) bool { return j.isKept(keyOf(e.Dropped)) })
	for repo, candidates := range j.candidates() {
		if err := j.settleOld(repo, candidates); err != nil {
			return err
		}
	}
	j.keepDropped(mined)
	return j.planRevalidation()
}

func (j *job) readChanges() (map[key]*entry, error) {
	mined := map[key]*entry{}
	if j.mined == nil {
		return mined, nil
	}
	for change, err := range j.mined.Changes() {
		if err != nil {
			return nil, err
		}
		e := newEntry(change)
		e.place = len(j.changes)
		mined[keyOf(e.Dropped)] = e
		j.changes = append(j.changes, e)
	}
	return mined, nil
}

// stays reports whether what was exported of a change is not to be worked out again.
// What only a shard has made of it is, since a limit counts over all shards.
func (j *job) stays(d task.Dropped, isOwn bool) bool {
	if j.Afresh && j.state.Sources[d.Repo].Failure == "" {
		return false
	}
	return isOwn || !j.merged[d.InstanceID]
}

func (j *job) isKept(k key) bool {
	old := j.past.byKey[k]
	return old != nil && j.stays(old.Dropped, j.past.own[k])
}

func (j *job) keepTasks(mined map[key]*entry) {
	j.keptOf = map[string][]*entry{}
	for _, old := range j.past.tasks {
		if !j.isKept(keyOf(old.Dropped)) {
			continue
		}
		j.kept = append(j.kept, old)
		j.keptOf[old.Repo] = append(j.keptOf[old.Repo], old)
		now := mined[keyOf(old.Dropped)]
		if now == nil {
			continue
		}
		old.reverted = old.reverted || now.reverted
		if now.Reason == "" && now.BaseCommit == old.BaseCommit {
			old.twin = now
		}
	}
}

// keepDropped carries over the dropped changes that this mining has not looked at.
func (j *job) keepDropped(mined map[key]*entry) {
	for k, d := range j.past.dropped {
		if mined[k] != nil || j.past.byKey[k] != nil || !j.stays(d, j.past.ownDropped[k]) {
			continue
		}
		if until := j.state.Settings.For(d.Repo).Until; j.isMined(d.Repo) && (until == "" || d.LandedAt <= until) {
			continue
		}
		e := &entry{Dropped: d}
		if isJudged(d.Reason) && !j.judgesAlike(d) {
			e.drop(task.NotTried, notJudged)
		}
		j.changes = append(j.changes, e)
	}
}

// judgesAlike reports whether the rules and settings are still those under which a change was dropped.
func (j *job) judgesAlike(d task.Dropped) bool {
	before := j.past.settings.For(d.Repo)
	now := j.state.Settings.For(d.Repo)
	if d.Reason == task.TooLarge && before.Limits != now.Limits {
		return false
	}
	return store.ValidationKey(before) == store.ValidationKey(now)
}

// settleOld spares a repository's candidates that were dropped for good, and holds back those that lack their issues.
func (j *job) settleOld(repo string, candidates []*entry) error {
	settings := j.state.Settings.For(repo)
	isFull := j.room(settings) == 0
	// A first build goes on without its forge, since it may never have one.
	awaitsForge := j.state.Live || slices.ContainsFunc(j.keptOf[repo], func(e *entry) bool {
		return e.statementSource == task.SourceIssue || e.statementSource == task.SourcePullRequest
	})
	for _, e := range candidates {
		k := keyOf(e.Dropped)
		old, had := j.past.dropped[k]
		had = had && old.BaseCommit == e.BaseCommit && j.stays(old, j.past.ownDropped[k])
		switch {
		case had && isJudged(old.Reason) && j.judgesAlike(old):
			_, found, err := j.verdict(e, settings)
			if err != nil {
				return err
			}
			if !found || j.state.Live { // A stored verdict has the whole detail.
				e.drop(old.Reason, old.Detail)
			}
		case had && j.state.Live && old.Detail == pastLimit && settings.Limit > 0:
			e.drop(old.Reason, old.Detail)
		case isFull:
		case e.unanswered && awaitsForge:
			e.drop(task.NotTried, heldForForge)
		case j.lacksIssueFiles(repo):
			e.drop(task.NotTried, heldForFiles)
		}
	}
	return nil
}

// unlimited is the room of a repository without a limit. Counts can be added to it.
const unlimited = math.MaxInt32 / 2

// room is how many tasks a repository may gain. The limit bounds them all until the
// dataset is refreshed, and from then on what each call adds.
func (j *job) room(settings task.Settings) int {
	switch {
	case settings.Limit == 0:
		return unlimited
	case j.state.Live:
		return min(settings.Limit, unlimited)
	}
	return min(max(0, settings.Limit-len(j.keptOf[settings.Repo])), unlimited)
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
	if e.whole != nil {
		return *e.whole, nil
	}
	change, err := j.mined.Change(e.place)
	change.Task.InstanceID = e.InstanceID
	return change, err
}

func (j *job) verdict(e *entry, settings task.Settings) (_ task.Verdict, found bool, _ error) {
	change, err := j.change(e)
	if err != nil {
		return task.Verdict{}, false, err
	}
	return j.store().Verdicts().Load(change, settings)
}
