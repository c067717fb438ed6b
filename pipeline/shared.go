package pipeline

import (
	"context"
	"fmt"
	"os"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/selection"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// RunShard is [evaluate.Run] for one shard. It returns the directory that has the run, and the shard's tasks.
func RunShard(ctx context.Context, opts evaluate.RunOptions, shard Shard) (dir string, ids []string, err error) {
	_, err = run(ctx, Options{Dir: opts.Dir, Shard: shard, Warn: opts.Warn}, (*job).seed, func(j *job, ctx context.Context) error {
		if err := j.shareTasks(store.Share{Stage: store.StageRun, Run: opts.Name, Work: fmt.Sprint(opts.Repeats)}, opts.Filter); err != nil {
			return err
		} else if !sameFolder(opts.Dir, j.Dir) { // No trial that was made is paid for again.
			if err := runs.Merge(ctx, j.Dir, opts.Name, []string{opts.Dir}); err != nil {
				return err
			}
		}
		dir = j.Dir
		ids = j.share.IDs
		if opts.Dir, opts.Filter = dir, (task.Filter{IDs: ids}); len(ids) == 0 {
			return nil
		}
		opts.ShardIndex = shard.Index
		opts.ShardCount = shard.Count
		return evaluate.Run(ctx, opts)
	}, (*job).endShare)
	return dir, ids, err
}

// shareTasks takes the job's share of a dataset's chosen tasks.
func (j *job) shareTasks(share store.Share, filter task.Filter) (err error) {
	if j.lock == nil {
		if j.lock, err = lockDataset(j.Dir); err != nil {
			return err
		}
	}
	chosen, err := selection.New(j.Dir, filter)
	if err != nil || j.Shard.Count == 0 {
		return err
	}
	chosen.Warn = j.Warn
	var pieces []piece
	for t, err := range chosen.Of(Tasks(j.Dir)) {
		if err != nil {
			return err
		}
		pieces = append(pieces, piece{t.InstanceID, cache.Key(t.Repo, t.Environment)})
		share.Work = cache.Key(share.Work, t.InstanceID, t.ProblemStatement, t.FixCommit, fmt.Sprint(t.FailToPass))
	}
	return j.mark(share, pieces)
}

// mergeTasks ends the merge of work that adds no task.
func (j *job) mergeTasks(ctx context.Context, stage string) (err error) {
	if !dataset.Is(j.Dir) {
		if err := dataset.Clone(j.shards[0], j.Dir); err != nil {
			return err
		}
	}
	if stage == store.StageVet {
		if err := j.applyVetting(ctx); err != nil {
			return err
		}
	}
	j.shards = nil
	j.merged = nil
	data, err := dataset.Open(j.Dir)
	if err != nil {
		return err
	}
	defer data.Close()
	j.state = store.State{Settings: data.Manifest.Settings, Live: true}
	return j.do(ctx, (*job).account, (*job).tally)
}

func sameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
