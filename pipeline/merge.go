package pipeline

import (
	"cmp"
	"context"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/task"
)

// MergeOptions configure [Merge].
type MergeOptions struct {
	// Dir is the dataset's folder: the one that the shards began from, or a new one.
	Dir string
	// Shards are the folders of all shards of one piece of work, in any order. They are only read.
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
	for repo, candidates := range j.candidates() {
		if q, err := j.queue(j.state.Settings.For(repo), candidates); err != nil {
			return err
		} else if q.open > 0 {
			shards, err := j.Spread(ctx, j.Dir)
			if err != nil {
				return err
			}
			for _, shard := range shards { // The sources are at hand here, so the verdicts are all that is needed.
				if err := j.store().Borrow(store.At(shard)); err != nil {
					return err
				}
			}
			break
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
		err = evaluate.MergeRun(ctx, j.Dir, first.Run, j.shards) // It compares their harnesses before it writes.
	}
	if err != nil {
		return err
	} else if err := j.takeLock(); err != nil {
		return err
	}
	isNew := !dataset.Is(j.Dir)
	if isNew {
		err = dataset.CloneEdits(j.shards[0], j.Dir)
	}
	if isNew || first.Stage == store.StageValidate {
		err = cmp.Or(err, j.store().BorrowMined(store.At(j.shards[0])))
	}
	for _, shard := range j.shards {
		err = cmp.Or(err, j.store().Borrow(store.At(shard)))
	}
	if err != nil {
		return err
	} else if first.Stage != store.StageValidate {
		err = j.mergeTasks(ctx, first.Stage)
	} else if err = j.openMined(j.store()); err == nil {
		err = j.do(ctx, (*job).account, (*job).tally, (*job).export)
	}
	if err != nil {
		return err
	}
	j.result.Merged = first.What()
	return j.endMerge(first, isNew)
}

// endMerge has a new folder go on from the revision that the shards began from.
func (j *job) endMerge(share store.Share, isNew bool) error {
	now, _ := baseOf(j.Dir)
	if now != share.Base {
		share.Revision++
	}
	if isNew {
		if err := dataset.SetRevision(j.Dir, share.Revision); err != nil {
			return err
		}
	}
	return j.store().SaveMerged(share.Plan + now)
}
