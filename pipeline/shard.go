package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
)

// Shard is one share of a piece of work. Its zero value is all of it.
type Shard struct {
	// Index is from 1 to Count.
	Index, Count int
	// Dir, if set, is the shard's own directory. It starts as a copy of the dataset's, which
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
	members := map[string][]string{}
	groups := []string{}
	for _, p := range pieces {
		if members[p.group] == nil {
			groups = append(groups, p.group)
		}
		members[p.group] = append(members[p.group], p.id)
	}
	slices.SortFunc(groups, func(a, b string) int { return cmp.Or(len(members[b])-len(members[a]), cmp.Compare(a, b)) })
	shards := make([][]string, count)
	even := (len(pieces) + count - 1) / count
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
			shards[least] = append(shards[least], rest[:take]...)
			rest = rest[take:]
		}
	}
	return shards
}

// baseOf digests a directory's dataset. It is empty where there is none.
func baseOf(dir string) (digest string, revision int, _ error) {
	if !dataset.Is(dir) {
		return "", 0, nil
	}
	data, err := dataset.Open(dir)
	if err != nil {
		return "", 0, err
	}
	defer data.Close()
	files, _ := json.Marshal(data.Manifest.Files) // It has only text.
	return cache.Key(string(files)), data.Manifest.Revision, nil
}

// seed moves the job to the shard's own directory, and copies the dataset there unless an earlier call has.
func (j *job) seed(context.Context) error {
	from := absolute(j.Dir)
	if j.Shard.Dir == "" || absolute(j.Shard.Dir) == from {
		return nil
	}
	base, revision, err := baseOf(from)
	if err != nil {
		return err
	}
	if base == "" && !store.At(from).Exists() {
		_, err := openDataset(j.Dir)
		return err
	}
	j.Dir = j.Shard.Dir
	had, isShard, err := j.store().Shard().Load()
	if err != nil {
		return err
	}
	if err := dataset.CheckWritable(j.Dir); err != nil {
		return err
	}
	if !isShard && dataset.Is(j.Dir) {
		return usage.Errorf("%s holds a dataset that is no shard; give --out a new folder", j.Dir)
	}
	// A shard that was made from this dataset, or from a copy of it, has only what its verdicts give again.
	if isCopy := had.From == from || had.From != "" && had.Base == base; had.Stage != "" && !isCopy {
		if err := checkCovers(from, j.Dir); err != nil {
			return err
		}
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	// The tasks that a shard has added would change how the work is shared out. Its verdicts bring them back.
	if !isShard || had.From != from || had.Base != base || had.Stage == store.StageValidate {
		if err := j.copyDataset(store.Share{From: from, Base: base, Revision: revision}); err != nil {
			return err
		}
	}
	if err := dataset.CloneEdits(from, j.Dir); err != nil {
		return err
	}
	if err := j.store().BorrowMined(store.At(from)); err != nil {
		return err
	}
	return j.store().Borrow(store.At(from))
}

// checkCovers refuses to replace a shard's dataset with one that lacks a task of it.
func checkCovers(from, shard string) error {
	if !dataset.Is(shard) {
		return nil
	}
	lacked := map[key]bool{}
	for t, err := range Tasks(shard) {
		if err != nil {
			return err
		}
		lacked[key{t.Repo, t.FixCommit}] = true
	}
	for t, err := range Tasks(from) {
		if err != nil && dataset.Is(from) {
			return err
		}
		delete(lacked, key{t.Repo, t.FixCommit})
	}
	if len(lacked) > 0 {
		return usage.Errorf("%s holds a shard of another dataset; give --out a new folder", shard)
	}
	return nil
}

func (j *job) copyDataset(share store.Share) error {
	// The mark comes first, so that a copy which is cut short is made again.
	if err := j.store().Shard().Save(store.Share{}); err != nil {
		return err
	}
	if err := dataset.Clone(share.From, j.Dir); err != nil {
		return err
	}
	return j.store().Shard().Save(share)
}

// restartShard has a shard that began from no dataset begin from none again, since all shards must see the
// same work. It leaves a directory alone in which anyone has run or reviewed a task.
func (j *job) restartShard(context.Context) error {
	if j.Shard.Count == 0 || j.Shard.Dir != "" {
		return nil
	}
	had, isShard, err := j.store().Shard().Load()
	if !isShard || had.Stage != store.StageValidate || had.Base != "" || had.Index != j.Shard.Index {
		return err
	}
	decided, err := decidedTasks(j.Dir)
	j.Afresh = len(decided) == 0
	return err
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
	digest := cache.Key(digestSettings(settings), fmt.Sprint(j.state.Live))
	for _, s := range settings.Each() {
		digest = cache.Key(digest, fmt.Sprint(j.revalidates(s.Repo)))
	}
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
	had, _, err := j.store().Shard().Load()
	if err != nil {
		return err
	}
	share.Index = j.Shard.Index
	share.Count = j.Shard.Count
	share.From = had.From
	share.Base = had.Base
	share.Revision = had.Revision
	if had.Stage == share.Stage && had.Work == share.Work && had.Index == share.Index && had.Count == share.Count {
		share.Plan = had.Plan
		share.IDs = had.IDs
	} else {
		all := assign(pieces, share.Count)
		share.Plan = cache.Key(share.Work, fmt.Sprint(all))
		share.IDs = all[share.Index-1]
		if j.Shard.Dir == "" && !j.Afresh {
			share.From = ""
			if share.Base, share.Revision, err = baseOf(j.Dir); err != nil {
				return err
			}
		}
	}
	j.share = &share
	j.owned = map[string]bool{}
	for _, id := range share.IDs {
		j.owned[id] = true
	}
	return j.store().Shard().Save(share)
}

func (j *job) owns(e *entry) bool { return j.share == nil || j.owned[e.InstanceID] }

// ownsRevalidation goes by the id alone. Such a task is in no share's list, since it stays whatever comes of it.
func (j *job) ownsRevalidation(e *entry) bool {
	return j.share == nil || int(crc32.ChecksumIEEE([]byte(e.InstanceID))%uint32(j.share.Count)) == j.share.Index-1
}

func (j *job) endShare(context.Context) error {
	if j.share == nil {
		return nil
	}
	return j.store().Shard().Finish(*j.share)
}
