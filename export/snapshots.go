package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/seal"
	"github.com/fixmine/fixmine/task"
)

// putSnapshots stores the snapshot of each task, and sets its SealedCommit.
func putSnapshots(ctx context.Context, update *dataset.Update, tasks []task.Task, opts Options) error {
	shelves, err := groupBy(tasks, dataset.ShelfOf)
	if err != nil {
		return err
	}
	s := &sealer{update: update, source: opts.Repo}
	defer s.close()
	var warned []string
	for _, shelf := range slices.Sorted(maps.Keys(shelves)) {
		entries, err := s.putShelf(ctx, shelf, shelves[shelf])
		if err != nil {
			return err
		}
		for _, entry := range entries {
			for _, warning := range entry.Warnings() {
				if opts.Warn != nil && !slices.Contains(warned, warning) {
					warned = append(warned, warning)
					opts.Warn(warning)
				}
			}
		}
	}
	return nil
}

// sealer takes snapshots from the old dataset where it can, and from the
// source where it must. So a task outlives the commits that it was made from.
type sealer struct {
	update *dataset.Update
	source string
	// repo is opened on first use.
	repo *git.Repo
}

func (s *sealer) putShelf(ctx context.Context, shelf dataset.Shelf, tasks []*task.Task) ([]dataset.Entry, error) {
	// A shelf that is new or damaged has an empty index, and is made from the source.
	old, err := s.update.Old.Index(shelf)
	if err != nil || !s.update.Keep(shelf.PackName()) {
		old = dataset.Index{}
	}
	entries := make([]dataset.Entry, len(tasks))
	snapshots := make([]*seal.Snapshot, len(tasks))
	for i, t := range tasks {
		if entries[i], snapshots[i], err = s.seal(ctx, *t, old); err != nil {
			return nil, fmt.Errorf("exporting task %s: %w", t.InstanceID, err)
		}
		t.SealedCommit = entries[i].Commit
	}
	captured := slices.ContainsFunc(snapshots, func(s *seal.Snapshot) bool { return s != nil })
	sameTasks := slices.EqualFunc(entries, old.Snapshots, func(a, b dataset.Entry) bool { return a.InstanceID == b.InstanceID })
	repack := captured || !sameTasks
	for i, entry := range entries {
		lost := slices.DeleteFunc(slices.Clone(entry.LargeFiles), s.keepLargeFile)
		if snapshots[i] == nil && repack {
			if snapshots[i], err = s.update.Old.Snapshot(ctx, *tasks[i]); err != nil {
				return nil, err
			}
		}
		for _, sum := range lost {
			if err := s.update.Put(dataset.LargeFileName(sum), func(w io.Writer) error { return snapshots[i].CopyLargeFile(w, sum) }); err != nil {
				return nil, err
			}
		}
	}
	if repack {
		if err := s.update.Put(shelf.PackName(), func(w io.Writer) error { return seal.WritePack(ctx, w, snapshots) }); err != nil {
			return nil, err
		}
	}
	return entries, s.update.PutIndex(shelf, entries)
}

func (s *sealer) keepLargeFile(sum string) bool {
	return s.update.Keep(dataset.LargeFileName(sum))
}

// seal returns a task's entry, and its snapshot unless the old one serves.
func (s *sealer) seal(ctx context.Context, t task.Task, old dataset.Index) (dataset.Entry, *seal.Snapshot, error) {
	entry, found := old.Find(t)
	usable := found && entry.BaseCommit == t.BaseCommit && entry.FixCommit == t.FixCommit &&
		!slices.ContainsFunc(entry.LargeFiles, func(sum string) bool { return !s.keepLargeFile(sum) })
	if usable && len(entry.Warnings()) == 0 {
		return entry, nil, nil
	}
	// What the source lacked last time may have been fetched since.
	snapshot, err := s.capture(ctx, t)
	if usable && (err != nil || contents(snapshot.Record()) <= contents(entry.Record)) {
		return entry, nil, ctx.Err()
	} else if err != nil {
		return dataset.Entry{}, nil, err
	}
	return dataset.Entry{InstanceID: t.InstanceID, BaseCommit: t.BaseCommit, FixCommit: t.FixCommit, Record: snapshot.Record()}, snapshot, nil
}

func contents(r seal.Record) int {
	return len(r.Submodules) + len(r.LargeFiles)
}

func (s *sealer) capture(ctx context.Context, t task.Task) (_ *seal.Snapshot, err error) {
	if s.source == "" {
		return nil, errors.New("the dataset lacks its snapshot, and no source repository is given to make it from")
	}
	if s.repo == nil {
		if s.repo, err = git.Open(ctx, s.source); err != nil {
			return nil, err
		}
	}
	return seal.Capture(ctx, s.repo, t.BaseCommit, t.FixCommit)
}

func (s *sealer) close() {
	if s.repo != nil {
		_ = s.repo.Close() // Only a temporary folder is at stake.
	}
}
