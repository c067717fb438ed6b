package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/usage"
)

// Shard is one share of a piece of work. Its zero value is all of it.
type Shard struct {
	// Index is from 1 to Count.
	Index, Count int
	// Dir, if set, is the shard's own folder. It starts as a copy of the dataset's, which
	// is only read. Otherwise the work is done in that, so each shard needs its own copy.
	Dir string
}

// maxShards is far more than one merge can usefully read.
const maxShards = 10000

func (s Shard) check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > maxShards) {
		return usage.Errorf("there is no shard %d/%d; write I/N, with I from 1 to N and N up to %d", s.Index, s.Count, maxShards)
	}
	return nil
}

// piece is one candidate or task to share out. Those of one group share an environment.
type piece struct{ id, group string }

// assign returns each shard's ids. A group stays whole unless that would put a shard
// more than a fifth over an even share. The order of pieces counts only within a group.
func assign(pieces []piece, count int) [][]string {
	members, groups := map[string][]string{}, []string{}
	for _, p := range pieces {
		if members[p.group] == nil {
			groups = append(groups, p.group)
		}
		members[p.group] = append(members[p.group], p.id)
	}
	slices.SortFunc(groups, func(a, b string) int { return cmp.Or(len(members[b])-len(members[a]), cmp.Compare(a, b)) })
	shards, even := make([][]string, count), (len(pieces)+count-1)/count
	for _, group := range groups {
		for rest := members[group]; len(rest) > 0; {
			least := 0
			for i := range shards {
				if len(shards[i]) < len(shards[least]) {
					least = i
				}
			}
			take := len(rest)
			if len(shards[least])+take > even+even/5 {
				take = even - len(shards[least])
			}
			shards[least], rest = append(shards[least], rest[:take]...), rest[take:]
		}
	}
	return shards
}

// baseOf digests a folder's dataset. It is empty where there is none.
func baseOf(dir string) (digest string, revision int) {
	data, err := dataset.Open(dir)
	if err != nil {
		return "", 0
	}
	defer data.Close()
	files, _ := json.Marshal(data.Manifest.Files) // It has only text.
	return cache.Key(string(files)), data.Manifest.Revision
}

// seed moves the job to the shard's own folder, and copies the dataset there unless an earlier call has.
func (j *job) seed(context.Context) error {
	if j.Shard.Dir == "" {
		return nil
	}
	from, err := filepath.Abs(j.Dir)
	if to, _ := filepath.Abs(j.Shard.Dir); err != nil || to == from {
		return err
	} else if !dataset.Is(from) && !store.At(from).Exists() {
		_, err := openDataset(j.Dir)
		return err
	}
	j.Dir = j.Shard.Dir
	had, isShard := j.store().Share()
	if err := dataset.CheckWritable(j.Dir); err != nil {
		return err
	} else if !isShard && dataset.Is(j.Dir) {
		return usage.Errorf("%s holds a dataset that is no shard; give --out a new folder", j.Dir)
	} else if err := j.takeLock(); err != nil {
		return err
	}
	if base, revision := baseOf(from); !isShard || had.From != from || had.Base != base {
		// The mark comes first, so that a copy which is cut short is made again.
		if err := j.store().SaveShare(store.Share{}); err != nil {
			return err
		} else if err := dataset.Clone(from, j.Dir); err != nil {
			return err
		} else if err := j.store().SaveShare(store.Share{From: from, Base: base, Revision: revision}); err != nil {
			return err
		}
	}
	return cmp.Or(dataset.CloneEdits(from, j.Dir), j.store().BorrowMined(store.At(from)), j.store().Borrow(store.At(from)))
}

// takeShare goes by all that was mined, so that shards which saw different changes are not merged.
func (j *job) takeShare(context.Context) error {
	if j.Shard.Count == 0 {
		return nil
	}
	work, err := j.digestWork()
	if err != nil {
		return err
	}
	var pieces []piece
	for _, e := range j.changes {
		if e.Reason == "" {
			pieces = append(pieces, piece{e.InstanceID, e.Repo + " " + e.manifests})
		}
	}
	share := store.Share{Stage: store.StageValidate, Work: work}
	for _, s := range j.state.Settings.Each() {
		if j.state.Sources[s.Repo].Failure != "" {
			share.Failed = append(share.Failed, s.Repo)
		}
	}
	return j.mark(share, pieces)
}

func (j *job) digestWork() (string, error) {
	settings := j.state.Settings
	settings.Writer = ""
	text, _ := json.Marshal(settings) // It has only text and finite numbers.
	digest := cache.Key(string(text), fmt.Sprint(j.state.Live))
	for c, err := range j.mined.Changes() {
		if err != nil {
			return "", err
		}
		digest = cache.Key(digest, c.Task.InstanceID, c.Task.BaseCommit, c.Task.FixCommit, c.Task.ProblemStatement, string(c.Reason))
	}
	return digest, nil
}

// mark keeps the share of an earlier call on the same work: what that has exported would now change it.
func (j *job) mark(share store.Share, pieces []piece) error {
	had, _ := j.store().Share()
	share.Index, share.Count, share.From, share.Base, share.Revision = j.Shard.Index, j.Shard.Count, had.From, had.Base, had.Revision
	if had.Stage == share.Stage && had.Work == share.Work && had.Index == share.Index && had.Count == share.Count {
		share.Plan, share.IDs = had.Plan, had.IDs
	} else {
		all := assign(pieces, share.Count)
		if share.Plan, share.IDs = cache.Key(share.Work, fmt.Sprint(all)), all[share.Index-1]; j.Shard.Dir == "" {
			share.From = ""
			share.Base, share.Revision = baseOf(j.Dir)
		}
	}
	j.share, j.owned = &share, map[string]bool{}
	for _, id := range share.IDs {
		j.owned[id] = true
	}
	return j.store().SaveShare(share)
}

func (j *job) owns(e *entry) bool { return j.share == nil || j.owned[e.InstanceID] }

func (j *job) endShare(context.Context) error {
	if j.share == nil {
		return nil
	}
	return j.store().FinishShare(*j.share)
}
