package dataset

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Index says which snapshots a shelf's pack holds.
type Index struct {
	Format    int     `json:"format"`
	Snapshots []Entry `json:"snapshots"`
}

// Entry is the snapshot of one task.
type Entry struct {
	InstanceID string `json:"instance_id"`
	BaseCommit string `json:"base_commit"`
	FixCommit  string `json:"fix_commit"`
	seal.Record
}

// Find returns the entry of a task.
func (ix Index) Find(t task.Task) (Entry, bool) {
	at := slices.IndexFunc(ix.Snapshots, func(e Entry) bool { return e.InstanceID == t.InstanceID })
	if at < 0 {
		return Entry{}, false
	}
	return ix.Snapshots[at], true
}

// Index reads the index of a shelf.
func (d *Dataset) Index(shelf Shelf) (index Index, err error) {
	if err := d.CheckFile(shelf.IndexName()); err != nil {
		return index, err
	}
	path := d.path(shelf.IndexName())
	text, err := disk.ReadLimitedText(path, maxText)
	if err == nil {
		err = decodeVersioned(path, text, &index)
	}
	return index, err
}

// Snapshot returns a task's snapshot, which can be used until the dataset is closed.
func (d *Dataset) Snapshot(ctx context.Context, t task.Task) (*seal.Snapshot, error) {
	shelf, err := ShelfOf(t)
	if err != nil {
		return nil, err
	}
	index, _, err := d.open(ctx, shelf)
	if err != nil {
		return nil, err
	}
	entry, found := index.Find(t)
	if !found || entry.Commit != t.SealedCommit {
		return nil, damaged(d.path(shelf.IndexName()), fmt.Sprintf("it has no snapshot %q for task %q", t.SealedCommit, t.InstanceID))
	}
	return d.SnapshotOf(ctx, shelf, entry.Record)
}

// SnapshotOf returns the snapshot of an entry in a shelf's index.
func (d *Dataset) SnapshotOf(ctx context.Context, shelf Shelf, record seal.Record) (*seal.Snapshot, error) {
	_, pack, err := d.open(ctx, shelf)
	if err != nil {
		return nil, err
	}
	snapshot, err := pack.Snapshot(record, func(sum string) string { return d.path(LargeFileName(sum)) })
	if err != nil {
		return nil, damaged(d.path(shelf.IndexName()), err)
	}
	return snapshot, nil
}

// Release ends the use of a shelf's snapshots.
func (d *Dataset) Release(shelf Shelf) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.shelves[shelf]; s != nil {
		_ = s.close() // Only a temporary folder is at stake.
		delete(d.shelves, shelf)
	}
}

// openShelf has a lock of its own, so that a large pack holds up no other.
type openShelf struct {
	mu    sync.Mutex
	index Index
	pack  *seal.Pack
}

// open reads a shelf on first use. A failure is not kept: it may be the
// cancellation of one caller.
func (d *Dataset) open(ctx context.Context, shelf Shelf) (_ Index, _ *seal.Pack, err error) {
	d.mu.Lock()
	if d.shelves[shelf] == nil {
		d.shelves[shelf] = &openShelf{}
	}
	s := d.shelves[shelf]
	d.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pack != nil {
		return s.index, s.pack, nil
	}
	if s.index, err = d.Index(shelf); err == nil {
		err = d.CheckFile(shelf.PackName())
	}
	if err == nil {
		s.pack, err = seal.OpenPack(ctx, d.path(shelf.PackName()))
	}
	return s.index, s.pack, err
}

func (s *openShelf) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pack == nil {
		return nil
	}
	return s.pack.Close()
}
