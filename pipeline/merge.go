package pipeline

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// MergeOptions configure [Merge].
type MergeOptions struct {
	// Dir is the dataset's directory: the one that the shards began from, or a new one.
	Dir string
	// Shards are the directories of all shards of one piece of work, in any order. They are only read.
	Shards []string
	// Progress and Warn may be nil.
	Progress func(task.Progress)
	Warn     func(string)
}

// Merge joins shards to what one machine would have made. It needs no source repository.
// It writes nothing if a shard is missing, unfinished or of other work, and a second call changes nothing.
func Merge(ctx context.Context, opts MergeOptions) (*Result, error) {
	return run(ctx, Options{Dir: opts.Dir, Progress: opts.Progress, Warn: opts.Warn}, func(j *job, ctx context.Context) error { return j.merge(ctx, opts.Shards) })
}

// spread has the open candidates judged elsewhere.
func (j *job) spread(ctx context.Context) error {
	queues, err := j.queues()
	if err != nil {
		return err
	}
	var shards []string
	if len(queues) > 0 {
		if shards, err = j.Spread(ctx, j.Dir); err != nil {
			return err
		}
	}
	for _, shard := range shards { // The sources are at hand here, so the verdicts are all that is needed.
		if err := j.store().Borrow(store.At(shard)); err != nil {
			return err
		}
	}
	return j.do(ctx, (*job).tally, (*job).export)
}

func (j *job) merge(ctx context.Context, dirs []string) error {
	shares, err := j.readShares(dirs)
	if err != nil {
		return err
	}
	first := shares[0]
	j.merged = map[string]bool{}
	for _, share := range shares {
		for _, id := range share.IDs {
			j.merged[id] = true
		}
	}
	if err := j.checkTarget(first); err != nil {
		return err
	}
	if first.Stage == store.StageRun {
		// It compares their harnesses before it writes.
		if err := runs.Merge(ctx, j.Dir, first.Run, j.shards); err != nil {
			return err
		}
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	isNew := !dataset.Is(j.Dir)
	if err := j.borrow(first, isNew); err != nil {
		return err
	}
	if first.Stage == store.StageValidate {
		err = j.do(ctx, (*job).joinSettings, (*job).account, (*job).tally, (*job).export)
	} else {
		err = j.mergeTasks(ctx, first.Stage)
	}
	if err != nil {
		return err
	}
	j.result.Merged = first.What()
	return j.endMerge(first, isNew)
}

// borrow takes over what the shards have stored.
func (j *job) borrow(share store.Share, isNew bool) error {
	if isNew {
		if err := dataset.CloneEdits(j.shards[0], j.Dir); err != nil {
			return err
		}
	}
	if isNew || share.Stage == store.StageValidate {
		if err := j.store().BorrowMined(store.At(j.shards[0])); err != nil {
			return err
		}
	}
	for _, shard := range j.shards {
		if err := j.store().Borrow(store.At(shard)); err != nil {
			return err
		}
	}
	return nil
}

// joinSettings takes the shards' settings as a build on the directory would: its window keeps its start.
func (j *job) joinSettings(context.Context) error {
	if err := j.openMined(j.store()); err != nil {
		return err
	}
	exported, err := exportedSettings(j.Dir)
	if err != nil || exported.Since == "" {
		return err
	}
	each := slices.Clone(j.state.Settings.Each())
	for i, s := range each {
		if before := exported.For(s.Repo); before.Repo == s.Repo {
			each[i].Since = min(s.Since, before.Since)
		}
	}
	j.state.Settings = joined(j.state.Settings.Writer, each)
	j.markRevalidation(exported)
	return j.saveState(j.mined.Changes())
}

// endMerge has a new directory go on from the revision that the shards began from.
func (j *job) endMerge(share store.Share, isNew bool) error {
	now, _, err := baseOf(j.Dir)
	if err != nil {
		return err
	}
	if now != share.Base {
		share.Revision++
	}
	if isNew {
		if err := dataset.SetRevision(j.Dir, share.Revision); err != nil {
			return err
		}
	}
	return j.store().Shard().SaveLastMerge(share.Plan + now)
}
