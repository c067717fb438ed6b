package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/task"
)

// sealer takes snapshots from a dataset where it can, and from the source where
// it must. So a task outlives the commits that it was made from.
type sealer struct {
	update *dataset.Update
	// donors start with the old dataset.
	donors  []*dataset.Dataset
	sources *git.Repos
	// withhold leaves out all that tells of a fix.
	withhold bool
	warn     func(string)
	warned   map[string]bool
	// shelves are those of the month that is being written.
	shelves map[dataset.Shelf]*shelf
}

type shelf struct {
	// had are the donors' snapshots, by the commits of the base and the fix. The first donor's come first.
	had map[[2]string][]lent
	// whole are the lists of snapshots in each donor's pack.
	whole  [][]dataset.Entry
	wanted []lent
}

// lent is a snapshot that a donor has, or else one that is made.
type lent struct {
	dataset.Entry
	donor *dataset.Dataset
	made  *seal.Snapshot
}

func newSealer(update *dataset.Update, opts Options, withhold bool) *sealer {
	return &sealer{
		update: update, donors: []*dataset.Dataset{update.Old}, sources: &git.Repos{Paths: opts.Repos}, withhold: withhold,
		warn: opts.Warn, warned: map[string]bool{}, shelves: map[dataset.Shelf]*shelf{},
	}
}

func (s *sealer) addDonors(dirs []string) error {
	for _, dir := range dirs {
		donor, err := dataset.Open(dir)
		if err != nil {
			return err
		}
		s.donors = append(s.donors, donor)
	}
	return nil
}

func (s *sealer) close() {
	s.sources.Close()
	for _, donor := range s.donors[1:] {
		donor.Close()
	}
}

// open passes over a donor whose shelf is missing or damaged.
func (s *sealer) open(name dataset.Shelf) (*shelf, error) {
	if s.shelves[name] != nil {
		return s.shelves[name], nil
	}
	sh := &shelf{had: map[[2]string][]lent{}, whole: make([][]dataset.Entry, len(s.donors))}
	for i, donor := range s.donors {
		index, err := donor.Index(name)
		if err == nil {
			err = donor.CheckFile(name.PackName())
		}
		if dataset.Unreadable(err) {
			return nil, err
		}
		if err != nil {
			continue
		}
		sh.whole[i] = index.Snapshots
		for _, entry := range index.Snapshots {
			key := [2]string{entry.BaseCommit, entry.FixCommit}
			sh.had[key] = append(sh.had[key], lent{Entry: entry, donor: donor})
		}
	}
	s.shelves[name] = sh
	return sh, nil
}

// add chooses a task's snapshot, and returns its sealed commit.
func (s *sealer) add(ctx context.Context, t task.Task) (string, error) {
	name, _ := dataset.ShelfOf(t) // inOrder has checked it.
	sh, err := s.open(name)
	if err != nil {
		return "", err
	}
	chosen, err := s.choose(ctx, t, sh.had[[2]string{t.BaseCommit, t.FixCommit}])
	chosen.InstanceID = t.InstanceID
	chosen.BaseCommit = t.BaseCommit
	chosen.FixCommit = t.FixCommit
	if chosen.made != nil { // It comes from the user's repository, and from no dataset.
		t.SealedCommit = chosen.Commit
		_ = trust.CodeOf(t).Remember() // Without the record, the user is asked to accept the task.
	}
	if err == nil && s.withhold {
		if chosen.made, err = chosen.snapshot(ctx, name); err == nil {
			chosen.made, err = chosen.made.WithoutFix(ctx)
		}
		if err == nil {
			chosen.Entry = dataset.Entry{InstanceID: dataset.Alias(t), Record: chosen.made.Record()}
		}
	}
	if err != nil {
		return "", fmt.Errorf("exporting task %s: %w", t.InstanceID, err)
	}
	for _, warning := range chosen.Warnings() {
		if s.warn != nil && !s.warned[warning] {
			s.warned[warning] = true
			s.warn(warning)
		}
	}
	sh.wanted = append(sh.wanted, chosen)
	return chosen.Commit, nil
}

func (s *sealer) choose(ctx context.Context, t task.Task, had []lent) (lent, error) {
	usable := slices.IndexFunc(had, func(l lent) bool {
		return !slices.ContainsFunc(l.LargeFiles, func(sum string) bool {
			return !s.update.Keep(dataset.LargeFileName(sum)) && l.donor.CheckFile(dataset.LargeFileName(sum)) != nil
		})
	})
	if usable >= 0 && len(had[usable].Warnings()) == 0 {
		return had[usable], nil
	}
	// What the source lacked last time may have been fetched since.
	snapshot, err := s.capture(ctx, t)
	if usable >= 0 && (err != nil || contents(snapshot.Record()) <= contents(had[usable].Record)) {
		return had[usable], ctx.Err()
	} else if err != nil {
		return lent{}, err
	}
	return lent{Entry: dataset.Entry{Record: snapshot.Record()}, made: snapshot}, nil
}

func contents(r seal.Record) int {
	return len(r.Submodules) + len(r.LargeFiles)
}

func sameContents(a, b dataset.Entry) bool {
	return a.Commit == b.Commit && maps.Equal(a.Submodules, b.Submodules)
}

func (s *sealer) capture(ctx context.Context, t task.Task) (*seal.Snapshot, error) {
	if s.sources.Paths[t.Repo] == "" {
		return nil, errors.New("the dataset lacks its snapshot, and no source repository is given to make it from")
	}
	repo, err := s.sources.Open(ctx, t.Repo)
	if err != nil {
		return nil, err
	}
	return seal.Capture(ctx, repo, t.BaseCommit, t.FixCommit)
}

func (l lent) snapshot(ctx context.Context, name dataset.Shelf) (*seal.Snapshot, error) {
	if l.made != nil {
		return l.made, nil
	}
	return l.donor.SnapshotOf(ctx, name, l.Record)
}

// putShelves stores the snapshots that were added since the last call.
func (s *sealer) putShelves(ctx context.Context) error {
	defer clear(s.shelves)
	for _, name := range slices.Sorted(maps.Keys(s.shelves)) {
		if err := s.putShelf(ctx, name, s.shelves[name]); err != nil {
			return err
		}
		for _, donor := range s.donors {
			donor.Release(name)
		}
	}
	return nil
}

func (s *sealer) putShelf(ctx context.Context, name dataset.Shelf, sh *shelf) error {
	var entries []dataset.Entry
	for _, l := range sh.wanted {
		entries = append(entries, l.Entry)
		for _, sum := range l.LargeFiles {
			if s.update.Keep(dataset.LargeFileName(sum)) {
				continue
			}
			snapshot, err := l.snapshot(ctx, name)
			if err == nil {
				err = s.update.Put(dataset.LargeFileName(sum), func(w io.Writer) error { return snapshot.CopyLargeFile(w, sum) })
			}
			if err != nil {
				return err
			}
		}
	}
	if err := s.update.PutIndex(name, entries); err != nil {
		return err
	}
	// A pack's bytes depend on its list of snapshots alone.
	if same := slices.IndexFunc(sh.whole, func(had []dataset.Entry) bool { return slices.EqualFunc(had, entries, sameContents) }); same >= 0 {
		return s.update.Copy(s.donors[same], name.PackName())
	}
	snapshots := make([]*seal.Snapshot, len(entries))
	for i, l := range sh.wanted {
		var err error
		if snapshots[i], err = l.snapshot(ctx, name); err != nil {
			return err
		}
	}
	return s.update.Put(name.PackName(), func(w io.Writer) error { return seal.WritePack(ctx, w, snapshots) })
}
