package shard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/disk"
)

// Set is all the finished shards of one piece of work. Its zero value has none.
type Set struct {
	// Dirs are in the order of the shards' numbers.
	Dirs []string
	// First is the record of shard 1, which describes the work.
	First store.Share
	// IDs are the candidates or tasks of all shards.
	IDs map[string]bool
}

// ReadSet checks that the directories are a whole set. Its error names every fault.
func ReadSet(dirs []string) (Set, error) {
	set := Set{IDs: map[string]bool{}}
	var faults []string
	var reference found // The first shard that is found. All others must match it.
	for _, dir := range dirs {
		record, isShard, err := store.At(dir).Shard().Load()
		shard := found{Share: record, dir: dir}
		if isShard && record.Count > 0 && record.Count <= maxCount && set.Dirs == nil {
			set.Dirs = make([]string, record.Count)
			reference = shard
		}
		if err == nil {
			err = set.add(shard, reference)
		}
		if err != nil {
			faults = append(faults, err.Error())
		}
	}
	var missing []string
	for i, dir := range set.Dirs {
		if dir == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", i+1, len(set.Dirs)))
		}
	}
	if len(missing) > 0 {
		faults = append(faults, "missing: shard "+strings.Join(missing, ", "))
	}
	if len(dirs) == 0 {
		faults = append(faults, "no shard is given")
	}
	if len(faults) > 0 {
		return Set{}, errors.New("nothing is merged:\n  " + strings.Join(faults, "\n  "))
	}
	return set, nil
}

// found is a directory with its record, which is zero if it is not a shard.
type found struct {
	store.Share
	dir string
}

func (f found) number() string { return fmt.Sprintf("shard %d/%d", f.Index, f.Count) }

func (s *Set) add(shard, reference found) error {
	switch {
	case !disk.MayExist(shard.dir):
		return fmt.Errorf("%s does not exist", shard.dir)
	case shard.Index < 1 || shard.Index > min(shard.Count, maxCount):
		return fmt.Errorf("%s is no shard: it was not made with --shard, or was copied without its .fixmine directory", shard.dir)
	case shard.Format > store.Format:
		return fmt.Errorf("%s was made by a later release; upgrade fixmine", shard.dir)
	case shard.Stage != reference.Stage || shard.Run != reference.Run || shard.Count != reference.Count:
		return fmt.Errorf("%s is %s of %s, and %s is %s of %s",
			shard.dir, shard.number(), shard.What(), reference.dir, reference.number(), reference.What())
	}
	twin := s.Dirs[shard.Index-1]
	s.Dirs[shard.Index-1] = cmp.Or(twin, shard.dir) // A faulty shard is not also reported as missing.
	switch {
	case shard.Plan != reference.Plan:
		return mismatch(shard, reference)
	case twin != "":
		return fmt.Errorf("%s and %s are both %s", twin, shard.dir, shard.number())
	case !shard.Done:
		return fmt.Errorf("%s (%s) is not finished; run its command again", shard.dir, shard.number())
	}
	if shard.Index == 1 {
		s.First = shard.Share
	}
	for _, id := range shard.IDs {
		s.IDs[id] = true
	}
	return shard.checkFiles()
}

// mismatch says why two shards may have had different work.
func mismatch(a, b found) error {
	if slices.Equal(a.Failed, b.Failed) {
		return fmt.Errorf("%s (%s) had other settings, commits, issues or tasks than %s; "+
			"make all shards from the same input, with a fixed --until", a.dir, a.number(), b.dir)
	}
	failedOnlyIn := func(x, y found) []string {
		return slices.DeleteFunc(slices.Clone(x.Failed), func(repo string) bool { return slices.Contains(y.Failed, repo) })
	}
	if len(failedOnlyIn(a, b)) == 0 {
		a, b = b, a
	}
	return fmt.Errorf("%s (%s) could not mine %s, and %s could; run its command again",
		a.dir, a.number(), strings.Join(failedOnlyIn(a, b), ", "), b.dir)
}

func (f found) checkFiles() error {
	data, err := dataset.Open(f.dir)
	if err != nil {
		return err
	}
	defer data.Close()
	if faults := data.CheckFiles(); len(faults) > 0 {
		return faults[0]
	}
	if err := store.At(f.dir).Shard().Check(f.Share); err != nil {
		return fmt.Errorf("%w; copy %s again, or run its command again", err, f.number())
	}
	return nil
}

// CopyState gives dir what the shards have stored. isNew says that dir has no dataset yet.
func (s Set) CopyState(dir string, isNew bool) error {
	if isNew {
		if err := dataset.CloneEdits(s.Dirs[0], dir); err != nil {
			return err
		}
	}
	if isNew || s.First.Stage == store.StageValidate {
		if err := store.At(dir).BorrowMined(store.At(s.Dirs[0])); err != nil {
			return err
		}
	}
	return store.At(dir).Borrow(s.Dirs...)
}

// RecordMerge notes in dir that the set has been merged into it, so that merging again is allowed.
// A new dataset goes on from the revision that the shards began from.
func (s Set) RecordMerge(dir string, isNew bool) error {
	digest, _, err := DigestDataset(dir)
	if err != nil {
		return err
	}
	if isNew {
		revision := s.First.Revision
		if digest != s.First.Base {
			revision++
		}
		if err := dataset.SetRevision(dir, revision); err != nil {
			return err
		}
	}
	return store.At(dir).Shard().SaveLastMerge(s.First.Plan + digest)
}
