package pipeline

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/review"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// decidedTasks are the ids of those that have a trial or a review. Either counts only for the statement that it had.
func decidedTasks(dir string) (map[string]bool, error) {
	ids, err := store.At(dir).TriedTasks()
	if err != nil {
		return nil, err
	}
	decisions, err := review.Read(dir)
	for _, decision := range decisions {
		ids[decision.InstanceID] = true
	}
	return ids, err
}

// mayRestate reports whether an exported task could get another statement than its file's or the one that it has.
func (j *job) mayRestate(e *entry, edits edits) bool {
	_, hasFile := edits.statements[e.InstanceID]
	if e.twin == nil || hasFile {
		return false
	}
	// A directory without any statement's file may be a copy that lacks them.
	if e.statementSource == task.SourceManual && !exists(filepath.Join(j.Dir, dataset.StatementDir)) {
		return j.Restate
	}
	return j.Restate || !j.state.Live
}

// isSpared reports whether a task must keep its statement for the sake of a trial or a review, and notes that.
func (j *job) isSpared(e *entry) bool {
	if j.Restate || !j.decided[e.InstanceID] && !e.reviewed {
		return false
	}
	j.spared[e.InstanceID] = true
	return true
}

func (j *job) warnOfSpared() {
	if ids := slices.Sorted(maps.Keys(j.spared)); len(ids) > 0 {
		j.warn("%d of the tasks, such as %s, could have another statement, and keep theirs since they have trials or reviews; "+
			"--restate swaps it, and those then no longer count", len(ids), ids[0])
	}
}

// restated gives an exported task the statement that mining or the writer has for it now, where that is better or is asked for.
func (j *job) restated(ctx context.Context, e *entry, t task.Task, edits edits) (task.Task, error) {
	if !j.mayRestate(e, edits) {
		return t, nil
	}
	change, err := j.change(e.twin)
	if err != nil {
		return t, err
	}
	text, isWritten, err := j.store().Statements().Written(j.state.Settings.Writer, change.Task)
	if err != nil {
		return t, err
	}
	next := t
	if j.prefersMined(t, change, isWritten) {
		next = withMined(t, change.Task)
	}
	if isWritten {
		next.SetStatement(text, task.SourceWriter)
	}
	if sameStatement(next, t) || j.isSpared(e) {
		return t, nil
	}
	return edits.examine(ctx, j.past.datasets[e.shelved-1], next)
}

func sameStatement(a, b task.Task) bool {
	return a.ProblemStatement == b.ProblemStatement && a.StatementSource == b.StatementSource &&
		slices.Equal(a.ImageAssets, b.ImageAssets) && a.Has(task.FlagIssueUnverified) == b.Has(task.FlagIssueUnverified)
}

// minedSources go from the worst to the best.
var minedSources = []string{task.SourceCommit, task.SourcePullRequest, task.SourceIssue}

func (j *job) prefersMined(t task.Task, now task.Change, isWritten bool) bool {
	had := slices.Index(minedSources, t.StatementSource)
	switch {
	case had >= 0 && had < slices.Index(minedSources, now.Task.StatementSource):
		return true
	case now.Unanswered || j.lacksIssueFiles(t.Repo):
		return false
	case t.StatementSource == task.SourceWriter:
		return isWritten || j.state.Settings.Writer == ""
	case j.Restate || t.StatementSource == task.SourceManual:
		return true
	case t.StatementSource != now.Task.StatementSource:
		return false
	}
	fromFiles := t.StatementSource == task.SourceIssue && j.state.Settings.For(t.Repo).UsesIssueFiles
	isVerified := t.Has(task.FlagIssueUnverified) && !now.Task.Has(task.FlagIssueUnverified)
	return fromFiles || isVerified || len(now.Task.ImageAssets) > len(t.ImageAssets)
}

// withMined is the mined task, with all that was found out about the stored one by running its tests.
func withMined(stored, mined task.Task) task.Task {
	t := mined
	t.Patch = stored.Patch
	t.TestPatch = stored.TestPatch
	t.LandedAt = stored.LandedAt
	t.SealedCommit = stored.SealedCommit
	t.FailToPass = stored.FailToPass
	t.PassToPass = stored.PassToPass
	t.DroppedTests = stored.DroppedTests
	t.Language = stored.Language
	t.Environment = stored.Environment
	t.TestedHunks = stored.TestedHunks
	if stored.Has(task.FlagChangesDependencies) {
		t.AddFlag(task.FlagChangesDependencies)
	}
	evidence := t.ReadEvidence()
	for _, old := range stored.ReadEvidence() {
		if old.Flag == task.FlagWeakTests || old.Flag == task.FlagRetired {
			evidence = append(evidence, old)
		}
	}
	t.SetEvidence(evidence)
	return t
}
