package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

func (j *job) export(ctx context.Context) (err error) {
	if j.Writer != "" && j.state.Settings.Writer != writerName(j.Writer) {
		j.state.Settings.Writer = writerName(j.Writer)
		if err := j.store().SaveMined(j.state, j.mined.Changes()); err != nil {
			return err
		}
	}
	ids := map[string]bool{}
	for _, e := range slices.Concat(j.changes, j.kept) {
		ids[e.InstanceID] = true
	}
	edits, err := readEdits(j.Dir, func(id string) bool { return ids[id] }, j.warn)
	if err != nil {
		return err
	} else if err := j.write(ctx, edits); err != nil {
		return err
	}
	task.Progress{Stage: "export"}.Send(j.Progress)
	j.warnOfLostTasks()
	sources := &git.Repos{Paths: map[string]string{}}
	defer sources.Close()
	for name, source := range j.state.Sources {
		sources.Paths[name] = source.Path
	}
	err = export.Write(ctx, export.Options{
		Dir: j.Dir, Settings: j.state.Settings, Tasks: j.rows(ctx, edits, sources), Dropped: j.result.Dropped,
		Donors: j.shards, Repos: sources.Paths, Images: j.store().Images(), Warn: j.Warn,
	})
	if err == nil && j.share == nil {
		err = j.store().ForgetShare()
	}
	return err
}

// rows streams the result's tasks.
func (j *job) rows(ctx context.Context, edits edits, sources *git.Repos) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		shelves := newCursors(j.past.datasets)
		defer shelves.stop()
		for i, e := range j.result.rows {
			var t task.Task
			var err error
			if old := j.past.byKey[keyOf(e.Dropped)]; old != nil && (e == old || old.shelved <= len(j.shards)) {
				if t, err = shelves.find(old.shelved-1, old.InstanceID); err == nil {
					t, err = edits.revise(ctx, j.past.datasets[old.shelved-1], t)
				}
				if e != old { // The shard may not know what has been vetted here.
					t = edits.vetted(t)
				}
			} else {
				t, err = j.makeRow(ctx, e, edits, sources)
			}
			if e.reverted {
				t.AddFlag(task.FlagReverted)
			}
			if why, retired := j.past.retired[keyOf(e.Dropped)]; retired && !t.Has(task.FlagRetired) {
				t.SetEvidence(append(t.ReadEvidence(), why))
			}
			if j.result.Tasks[i].StatementSource = t.StatementSource; !yield(t, err) {
				return
			}
		}
	}
}

// judged joins a candidate and its verdict.
func (j *job) judged(e *entry) (task.Task, error) {
	change, err := j.change(e)
	verdict, ok := j.store().Verdict(change, j.state.Settings.For(e.Repo))
	if !ok {
		err = cmp.Or(err, fmt.Errorf("the verdict on %s has gone; run `fixmine validate %s`", e.InstanceID, j.Dir))
	}
	return verdict.Complete(change.Task), err
}

// makeRow examines a task last, since the rules read its final statement.
func (j *job) makeRow(ctx context.Context, e *entry, edits edits, sources *git.Repos) (task.Task, error) {
	t, err := j.judged(e)
	if err = cmp.Or(err, j.holdSource(ctx, e.Repo)); err != nil {
		return t, err
	}
	if text, ok := edits.statements[t.InstanceID]; ok {
		t.SetStatement(text, task.SourceManual)
	} else if text, ok := j.store().Written(j.state.Settings.Writer, t); ok {
		t.SetStatement(text, task.SourceWriter)
	}
	repo, err := sources.Open(ctx, t.Repo)
	if err != nil {
		return t, err
	}
	return edits.annotate(t, func(texts []string, whole bool) ([]string, error) { return repo.Grep(ctx, t.BaseCommit, texts, whole) })
}

func (j *job) warnOfLostTasks() {
	if lost := len(j.past.own) - (len(j.result.Tasks) - j.result.New); lost > 0 {
		j.warn("these settings leave out %d of the tasks that %s had; their verdicts are kept, so the earlier settings bring them back at once", lost, j.Dir)
	}
}
