package pipeline

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

func (j *job) export(ctx context.Context) (err error) {
	if err := j.recordWriter(); err != nil {
		return err
	}
	ids := map[string]bool{}
	for _, e := range slices.Concat(j.changes, j.kept) {
		ids[e.InstanceID] = true
	}
	edits, err := readEdits(j.Dir, func(id string) bool { return ids[id] }, j.warn)
	if err != nil {
		return err
	}
	if j.decided, err = decidedTasks(j.Dir); err != nil {
		return err
	}
	if err := j.write(ctx, edits); err != nil {
		return err
	}
	task.Progress{Stage: "export"}.Send(j.Progress)
	settings, err := j.settingsToExport()
	if err != nil {
		return err
	}
	sources := &git.Repos{Paths: map[string]string{}}
	defer sources.Close()
	for name, source := range j.state.Sources {
		sources.Paths[name] = source.Path
	}
	restores := j.past.damage != nil && !j.Afresh
	err = export.Write(ctx, export.Options{
		Dir: j.Dir, Settings: settings, Tasks: j.rows(ctx, edits, sources), Dropped: j.result.Dropped,
		Donors: j.shards, Repos: sources.Paths, Images: j.store().Statements().Images(), Restore: restores, Warn: j.Warn,
	})
	if err != nil && restores {
		return fmt.Errorf("%w. It cannot be made again as it was: %w; `fixmine build --afresh` goes on without its tasks", j.past.damage, err)
	}
	if err != nil {
		return err
	}
	j.warnOfSpared()
	j.warnOfLostTasks()
	if j.share != nil {
		return nil
	}
	return j.store().Shard().Forget()
}

// rows streams the result's tasks.
func (j *job) rows(ctx context.Context, edits edits, sources *git.Repos) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		shelves := newCursors(j.past.datasets)
		defer shelves.stop()
		for i, e := range j.result.rows {
			k := keyOf(e.Dropped)
			var t task.Task
			var err error
			if old := j.past.byKey[k]; old != nil && (e == old || !j.past.own[k]) {
				t, err = j.storedRow(ctx, old, edits, shelves)
			} else {
				t, err = j.makeRow(ctx, e, edits, sources)
			}
			if e.reverted {
				t.AddFlag(task.FlagReverted)
			}
			if why, retired := j.past.retired[k]; retired && !t.Has(task.FlagRetired) {
				t.SetEvidence(append(t.ReadEvidence(), why))
			}
			j.result.Tasks[i].StatementSource = t.StatementSource
			if !yield(t, err) {
				return
			}
		}
	}
}

// storedRow takes a task from the dataset or the shard that has it, with what has been asked of it since.
func (j *job) storedRow(ctx context.Context, e *entry, edits edits, shelves *cursors) (task.Task, error) {
	t, err := shelves.find(e.shelved-1, e.InstanceID)
	if err != nil {
		return t, err
	}
	if t, err = j.revalidated(e, t); err != nil {
		return t, err
	}
	if t, err = j.restated(ctx, e, t, edits); err != nil {
		return t, err
	}
	if t, err = edits.revise(ctx, j.past.datasets[e.shelved-1], t); err != nil {
		return t, err
	}
	return edits.withVetting(t)
}

// judged joins a candidate and its verdict.
func (j *job) judged(e *entry) (task.Task, error) {
	change, err := j.change(e)
	if err != nil {
		return task.Task{}, err
	}
	verdict, found, err := j.store().Verdicts().Load(change, j.state.Settings.For(e.Repo))
	if err != nil {
		return task.Task{}, err
	}
	if !found {
		return task.Task{}, fmt.Errorf("the verdict on %s has gone; run `fixmine validate %s`", e.InstanceID, j.Dir)
	}
	return verdict.Complete(change.Task), nil
}

// makeRow examines a task last, since the rules read its final statement.
func (j *job) makeRow(ctx context.Context, e *entry, edits edits, sources *git.Repos) (task.Task, error) {
	t, err := j.judged(e)
	if err != nil {
		return t, err
	}
	if err := j.holdSource(ctx, e.Repo); err != nil {
		return t, err
	}
	written, isWritten, err := j.store().Statements().Written(j.state.Settings.Writer, t)
	if err != nil {
		return t, err
	}
	if isWritten {
		t.SetStatement(written, task.SourceWriter)
	}
	if text, ok := edits.statements[t.InstanceID]; ok && !sameText(text, t.ProblemStatement) {
		t.SetStatement(text, task.SourceManual)
	}
	repo, err := sources.Open(ctx, t.Repo)
	if err != nil {
		return t, err
	}
	return edits.annotate(t, func(texts []string, whole bool) ([]string, error) { return repo.Grep(ctx, t.BaseCommit, texts, whole) })
}

func (j *job) warnOfLostTasks() {
	if lost := len(j.past.own) - (len(j.result.Tasks) - j.result.New); lost > 0 {
		j.warn("starting afresh has left out %d of the tasks that %s had; their verdicts, trials and reviews are kept", lost, j.Dir)
	}
}
