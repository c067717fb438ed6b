// Package shard splits a build, a vetting or a run among machines that do not talk to each other.
// Each works out the same division from the same input, and records its [Share] in its own directory.
// [ReadSet] checks that finished directories belong together before they are merged.
package shard

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/selection"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// maxCount is far more shards than one merge can usefully read.
const maxCount = 10000

// Part says which shard to work on. Its zero value is all of the work.
type Part struct {
	// Index is from 1 to Count.
	Index, Count int
	// Dir, if set, is the shard's own directory, which [Part.Seed] fills.
	Dir string
}

// Check refuses a shard that does not exist.
func (p Part) Check() error {
	if p != (Part{}) && (p.Index < 1 || p.Index > p.Count || p.Count > maxCount) {
		return usage.Errorf("there is no shard %d/%d; write I/N, with I from 1 to N and N up to %d", p.Index, p.Count, maxCount)
	}
	return nil
}

// Item is one candidate or task to share out. The items of one Group use the same environment.
type Item struct{ ID, Group string }

// assign returns each shard's ids. A group stays whole unless that would put a shard
// more than a fifth over an even share. The order of the items matters only within a group.
func assign(items []Item, count int) [][]string {
	members := map[string][]string{}
	for _, item := range items {
		members[item.Group] = append(members[item.Group], item.ID)
	}
	largestFirst := func(a, b string) int { return cmp.Or(len(members[b])-len(members[a]), cmp.Compare(a, b)) }
	shards := make([][]string, count)
	even := (len(items) + count - 1) / count
	for _, group := range slices.SortedFunc(maps.Keys(members), largestFirst) {
		for rest := members[group]; len(rest) > 0; {
			smallest := 0
			for i := range shards {
				if len(shards[i]) < len(shards[smallest]) {
					smallest = i
				}
			}
			take := len(rest)
			if len(shards[smallest])+take > even+even/5 {
				take = even - len(shards[smallest])
			}
			shards[smallest] = append(shards[smallest], rest[:take]...)
			rest = rest[take:]
		}
	}
	return shards
}

// Share is the work that one shard has taken. Its zero value owns all of it.
type Share struct {
	record store.Share
	owned  map[string]bool
}

// Take divides the items, and stores this shard's share in dir. record describes the work.
// afresh says that the dataset in dir is being replaced, so the work does not begin from it.
func (p Part) Take(dir string, record store.Share, items []Item, afresh bool) (Share, error) {
	had, _, err := store.At(dir).Shard().Load()
	if err != nil {
		return Share{}, err
	}
	record.Index = p.Index
	record.Count = p.Count
	record.From = had.From
	record.Base = had.Base
	record.Revision = had.Revision
	if had.Stage == record.Stage && had.Work == record.Work && had.Index == p.Index && had.Count == p.Count {
		// An earlier call on the same work may have exported tasks, which would now change the division.
		record.Plan = had.Plan
		record.IDs = had.IDs
	} else {
		all := assign(items, p.Count)
		record.Plan = cache.Key(record.Work, fmt.Sprint(all))
		record.IDs = all[p.Index-1]
		if p.Dir == "" && !afresh {
			record.From = ""
			if record.Base, record.Revision, err = DigestDataset(dir); err != nil {
				return Share{}, err
			}
		}
	}
	share := Share{record: record, owned: map[string]bool{}}
	for _, id := range record.IDs {
		share.owned[id] = true
	}
	return share, store.At(dir).Shard().Save(record)
}

// IsWhole reports whether the work is not split.
func (s Share) IsWhole() bool { return s.record.Count == 0 }

// Owns reports whether an item belongs to this shard.
func (s Share) Owns(id string) bool { return s.IsWhole() || s.owned[id] }

// OwnsByHash is for work that is in no shard's list, such as validating again a task that stays in any case.
func (s Share) OwnsByHash(id string) bool {
	return s.IsWhole() || int(crc32.ChecksumIEEE([]byte(id))%uint32(s.record.Count)) == s.record.Index-1
}

// Finish marks the shard in dir as ready to merge. After work that was not split, dir is no longer a shard.
func (s Share) Finish(dir string) error {
	if s.IsWhole() {
		return store.At(dir).Shard().Forget()
	}
	return store.At(dir).Shard().Finish(s.record)
}

// OnTasks does this shard's part of a stage that works on the chosen tasks of a dataset. It calls work with the
// locked directory to work in and the shard's tasks, and then finishes the shard. The zero Part gets no ids.
func (p Part) OnTasks(ctx context.Context, from string, record store.Share, filter task.Filter, warn func(string),
	work func(dir string, ids []string) error,
) (err error) {
	dir := p.WorkDir(from)
	defer func() { err = store.At(dir).ExplainFullDisk(err) }()
	if err := p.Check(); err != nil {
		return err
	}
	var lock io.Closer
	if dir == from {
		lock, err = store.At(dir).LockDataset()
	} else {
		lock, err = p.Seed(from)
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	chosen, err := selection.New(dir, filter)
	if err != nil {
		return err
	}
	if p.Count == 0 {
		return work(dir, nil)
	}
	chosen.Warn = warn
	share, err := p.takeTasks(dir, record, chosen)
	if err != nil {
		return err
	}
	if record.Stage == store.StageRun && !disk.SameFile(from, dir) { // No stored trial is paid for again.
		if err := runs.Merge(ctx, dir, record.Run, []string{from}); err != nil {
			return err
		}
	}
	if err := work(dir, share.record.IDs); err != nil {
		return err
	}
	return share.Finish(dir)
}

func (p Part) takeTasks(dir string, record store.Share, chosen selection.Tasks) (Share, error) {
	data, err := store.At(dir).OpenDataset()
	if err != nil {
		return Share{}, err
	}
	defer data.Close()
	var items []Item
	for t, err := range chosen.Of(data.Tasks()) {
		if err != nil {
			return Share{}, err
		}
		items = append(items, Item{ID: t.InstanceID, Group: cache.Key(t.Repo, t.Environment)})
		record.Work = cache.Key(record.Work, t.InstanceID, t.ProblemStatement, t.FixCommit, fmt.Sprint(t.FailToPass))
	}
	return p.Take(dir, record, items, false)
}
