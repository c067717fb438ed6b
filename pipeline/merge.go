package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	if first.Stage == stageRun {
		err = evaluate.Merge(j.Dir, first.Run, j.shards) // It compares their harnesses before it writes.
	}
	if err != nil {
		return err
	} else if err := j.takeLock(); err != nil {
		return err
	}
	if !dataset.Is(j.Dir) {
		err = dataset.CloneEdits(j.shards[0], j.Dir)
	}
	for _, shard := range j.shards {
		err = cmp.Or(err, j.store().Borrow(store.At(shard)))
	}
	// A merge that is cut short can be made again, whatever it has left.
	if err = cmp.Or(err, j.store().SaveMerged(first.Plan)); err != nil {
		return err
	} else if first.Stage != stageValidate {
		return j.mergeTasks(ctx, first.Stage)
	} else if err := j.store().BorrowMined(store.At(j.shards[0])); err != nil {
		return err
	} else if err := j.openMined(j.store()); err != nil {
		return err
	}
	return j.do(ctx, (*job).account, (*job).tally, (*job).export)
}

// readShares puts the folders in j.shards by their numbers, or names each fault.
func (j *job) readShares(dirs []string) ([]store.Share, error) {
	var shares []store.Share
	var faults []string
	model := ""
	for _, dir := range dirs {
		share, ok := store.At(dir).Share()
		if ok && share.Count > 0 && share.Count <= maxShards && shares == nil {
			shares, j.shards, model = make([]store.Share, share.Count), make([]string, share.Count), dir
		}
		like, _ := store.At(model).Share()
		switch {
		case !ok || share.Index < 1 || share.Index > min(share.Count, maxShards):
			faults = append(faults, dir+" is no shard: it was not made with --shard, or was copied without its .fixmine folder")
		case share.Format > store.Format:
			faults = append(faults, dir+" was made by a later release; upgrade fixmine")
		case share.Stage != like.Stage || share.Run != like.Run || share.Count != like.Count:
			faults = append(faults, fmt.Sprintf("%s is shard %d/%d of %s, and %s is shard %d/%d of %s", dir, share.Index, share.Count, share.What(), model, like.Index, like.Count, like.What()))
		case share.Plan != like.Plan:
			faults = append(faults, fmt.Sprintf("%s (shard %d/%d) had other settings, commits, issues or tasks than %s; make them from the same, with a fixed --until", dir, share.Index, share.Count, model))
			j.shards[share.Index-1] = cmp.Or(j.shards[share.Index-1], dir)
		case j.shards[share.Index-1] != "":
			faults = append(faults, fmt.Sprintf("%s and %s are both shard %d/%d", j.shards[share.Index-1], dir, share.Index, share.Count))
		default:
			if shares[share.Index-1], j.shards[share.Index-1] = share, dir; !share.Done {
				faults = append(faults, fmt.Sprintf("%s (shard %d/%d) is not finished; run its command again", dir, share.Index, share.Count))
			} else if err := checkFiles(dir); err != nil {
				faults = append(faults, err.Error())
			}
		}
	}
	var missing []string
	for i, dir := range j.shards {
		if dir == "" {
			missing = append(missing, strconv.Itoa(i+1)+"/"+strconv.Itoa(len(shares)))
		}
	}
	if len(missing) > 0 {
		faults = append(faults, "missing: shard "+strings.Join(missing, ", "))
	} else if len(dirs) == 0 {
		faults = append(faults, "no shard is given")
	}
	if len(faults) > 0 {
		return nil, errors.New("nothing is merged:\n  " + strings.Join(faults, "\n  "))
	}
	return shares, nil
}

func checkFiles(dir string) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	defer data.Close()
	return cmp.Or(data.CheckFiles()...)
}

// checkTarget refuses a folder that would lose something.
func (j *job) checkTarget(share store.Share) error {
	if err := dataset.CheckWritable(j.Dir); err != nil || !dataset.Is(j.Dir) {
		return err
	} else if slices.ContainsFunc(j.shards, func(shard string) bool { return sameFolder(shard, j.Dir) }) {
		return fmt.Errorf("%s is one of the shards; name the folder to merge into first, and then the shards", j.Dir)
	}
	var settings [2]task.Settings
	for i, dir := range []string{j.Dir, j.shards[0]} {
		data, err := dataset.Open(dir)
		if err != nil {
			return err
		}
		settings[i] = data.Manifest.Settings
		data.Close()
	}
	if err := checkRelated(j.Dir, settings[0], settings[1]); err != nil {
		return err
	}
	// A build replaces one that it could make again, and a run's trials fit any revision.
	state, err := j.store().State()
	rebuilds := share.Base == "" && err == nil && !state.Live
	if share.Stage != stageRun && !rebuilds && baseOf(j.Dir) != share.Base && j.store().Merged() != share.Plan {
		return fmt.Errorf("%s is not the dataset that the shards began from, or has changed since; run their commands on it again, which keeps their results, or merge into a new folder", j.Dir)
	}
	return nil
}
