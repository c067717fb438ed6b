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

// Index reads the index of a shelf.
func (d *Dataset) Index(shelf Shelf) (Index, error) {
	var index Index
	if err := d.CheckFile(shelf.IndexName()); err != nil {
		return index, err
	}
	path := d.path(shelf.IndexName())
	text, err := disk.ReadLimitedText(path, maxText)
	if err != nil {
		return index, err
	}
	err = decodeVersioned(path, text, &index)
	return index, err
}

// Snapshot returns a task's snapshot, which can be used until the dataset is closed.
func (d *Dataset) Snapshot(ctx context.Context, t task.Task) (*seal.Snapshot, error) {
	shelf, err := ShelfOf(t)
	if err != nil {
		return nil, err
	}
	opened, err := d.open(ctx, shelf)
	if err != nil {
		return nil, err
	}
	entries := opened.index.Snapshots
	at := slices.IndexFunc(entries, func(e Entry) bool { return e.InstanceID == t.InstanceID })
	if at < 0 || entries[at].Commit != t.SealedCommit {
		cause := fmt.Sprintf("it has no snapshot %q for task %q", t.SealedCommit, t.InstanceID)
		return nil, damaged(d.path(shelf.IndexName()), cause)
	}
	return d.SnapshotOf(ctx, shelf, entries[at].Record)
}

// SnapshotOf returns the snapshot of an entry in a shelf's index.
func (d *Dataset) SnapshotOf(ctx context.Context, shelf Shelf, record seal.Record) (*seal.Snapshot, error) {
	opened, err := d.open(ctx, shelf)
	if err != nil {
		return nil, err
	}
	snapshot, err := opened.pack.Snapshot(record, func(sum string) string { return d.path(LargeFileName(sum)) })
	if err != nil {
		return nil, damaged(d.path(shelf.IndexName()), err)
	}
	return snapshot, nil
}

// Release frees what was opened for a shelf. Its snapshots cannot be used afterwards.
func (d *Dataset) Release(shelf Shelf) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.shelves[shelf]; s != nil {
		_ = s.close() // Only a temporary directory is at stake.
		delete(d.shelves, shelf)
	}
}

// openShelf has a lock of its own, so that opening a large pack does not block the other shelves.
type openShelf struct {
	mu    sync.Mutex
	index Index
	pack  *seal.Pack
}

// open reads a shelf on first use. A failure is not cached, because it may only be one caller's cancellation.
func (d *Dataset) open(ctx context.Context, shelf Shelf) (*openShelf, error) {
	d.mu.Lock()
	if d.shelves[shelf] == nil {
		d.shelves[shelf] = &openShelf{}
	}
	s := d.shelves[shelf]
	d.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pack != nil {
		return s, nil
	}
	index, err := d.Index(shelf)
	if err != nil {
		return nil, err
	}
	if err := d.CheckFile(shelf.PackName()); err != nil {
		return nil, err
	}
	s.index = index
	s.pack, err = seal.OpenPack(ctx, d.path(shelf.PackName()))
	return s, err
}

func (s *openShelf) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pack == nil {
		return nil
	}
	return s.pack.Close()
}
