package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// readShares puts the directories in j.shards by their numbers, or names each fault.
func (j *job) readShares(dirs []string) ([]store.Share, error) {
	var shares []store.Share
	var faults []string
	var like store.Share
	model := ""
	for _, dir := range dirs {
		share, ok, err := store.At(dir).Shard().Load()
		if ok && share.Count > 0 && share.Count <= maxShards && shares == nil {
			shares = make([]store.Share, share.Count)
			j.shards = make([]string, share.Count)
			model = dir
			like = share
		}
		switch {
		case err != nil:
			faults = append(faults, err.Error())
		case !exists(dir):
			faults = append(faults, dir+" does not exist")
		case !ok || share.Index < 1 || share.Index > min(share.Count, maxShards):
			faults = append(faults, dir+" is no shard: it was not made with --shard, or was copied without its .fixmine folder")
		case share.Format > store.Format:
			faults = append(faults, dir+" was made by a later release; upgrade fixmine")
		case share.Stage != like.Stage || share.Run != like.Run || share.Count != like.Count:
			faults = append(faults, fmt.Sprintf("%s is shard %d/%d of %s, and %s is shard %d/%d of %s", dir, share.Index, share.Count, share.What(), model, like.Index, like.Count, like.What()))
		case share.Plan != like.Plan:
			faults = append(faults, mismatch(dir, model, share, like))
			j.shards[share.Index-1] = cmp.Or(j.shards[share.Index-1], dir)
		case j.shards[share.Index-1] != "":
			faults = append(faults, fmt.Sprintf("%s and %s are both shard %d/%d", j.shards[share.Index-1], dir, share.Index, share.Count))
		default:
			if shares[share.Index-1], j.shards[share.Index-1] = share, dir; !share.Done {
				faults = append(faults, fmt.Sprintf("%s (shard %d/%d) is not finished; run its command again", dir, share.Index, share.Count))
			} else if err := checkFiles(dir); err != nil {
				faults = append(faults, err.Error())
			} else if err := store.At(dir).Shard().Check(share); err != nil {
				faults = append(faults, fmt.Sprintf("%v; copy shard %d/%d again, or run its command again", err, share.Index, share.Count))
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

// mismatch says why two shards may have had different work.
func mismatch(dir, other string, share, like store.Share) string {
	if slices.Equal(share.Failed, like.Failed) {
		return fmt.Sprintf("%s (shard %d/%d) had other settings, commits, issues or tasks than %s; make them from the same, with a fixed --until", dir, share.Index, share.Count, other)
	} else if !slices.ContainsFunc(share.Failed, func(repo string) bool { return !slices.Contains(like.Failed, repo) }) {
		dir, other, share, like = other, dir, like, share
	}
	lacked := slices.DeleteFunc(slices.Clone(share.Failed), func(repo string) bool { return slices.Contains(like.Failed, repo) })
	return fmt.Sprintf("%s (shard %d/%d) could not mine %s, and %s could; run its command again", dir, share.Index, share.Count, strings.Join(lacked, ", "), other)
}

func checkFiles(dir string) error {
	data, err := dataset.Open(dir)
	if err != nil {
		return err
	}
	defer data.Close()
	if faults := data.CheckFiles(); len(faults) > 0 {
		return faults[0]
	}
	return nil
}

// checkTarget refuses a directory that would lose something.
func (j *job) checkTarget(share store.Share) error {
	now, _, err := baseOf(j.Dir)
	if err != nil {
		return err
	}
	if err := dataset.CheckWritable(j.Dir); err != nil {
		return err
	}
	if _, err := readEdits(j.Dir, func(string) bool { return true }, func(string, ...any) {}); err != nil || now == "" {
		return err
	}
	if slices.ContainsFunc(j.shards, func(shard string) bool { return sameFolder(shard, j.Dir) }) {
		return usage.Errorf("%s is one of the shards; name the folder to merge into first, and then the shards", j.Dir)
	}
	held, err := exportedSettings(j.Dir)
	if err != nil {
		return err
	}
	next, err := exportedSettings(j.shards[0])
	if err != nil {
		return err
	}
	var given []task.Repository
	for _, s := range next.Each() {
		given = append(given, task.Repository{Settings: s})
	}
	if err := checkRelated(j.Dir, memory{settings: held}, given); err != nil {
		return err
	}
	state, err := j.store().KnownState()
	if err != nil {
		return err
	}
	merged, err := j.store().Shard().LastMerge()
	switch {
	case err != nil:
		return err
	case share.Stage == store.StageRun: // Trials fit any revision.
		return nil
	case now == share.Base || merged == share.Plan+now:
		return nil
	case share.Base == "" && !state.Live:
		return checkNothingUnset(j.Dir, held, next)
	}
	return fmt.Errorf("%s is not the dataset that the shards began from, or has changed since; "+
		"run their commands on it again, which keeps their results, or merge into a new folder", j.Dir)
}

// checkNothingUnset refuses the shards of a build that was not given all that a dataset has stored. They cannot have known it.
func checkNothingUnset(dir string, held, next task.Settings) error {
	for _, stored := range held.Each() {
		given := next.For(stored.Repo)
		stored.Until = given.Until
		stored.URL = given.URL
		stored.OutdatedTests = given.OutdatedTests
		lacksWriter := held.Writer != "" && next.Writer == ""
		if lacksWriter || given.Repo != stored.Repo || digestSettings(config.Overlay(stored, given)) != digestSettings(given) {
			return fmt.Errorf("the shards were built without settings that %s has stored for %s; build them with those of its manifest, "+
				"or with `fixmine refresh %[1]s --shard I/N`, or merge into a new folder", dir, stored.Repo)
		}
	}
	return nil
}
