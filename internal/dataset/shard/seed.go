package shard

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
)

// DigestDataset identifies the contents of the dataset in dir. The digest is empty if there is none.
func DigestDataset(dir string) (digest string, revision int, err error) {
	manifest, err := store.At(dir).Manifest()
	if err != nil || !dataset.Is(dir) {
		return "", 0, err
	}
	files, _ := json.Marshal(manifest.Files) // It has only text.
	return cache.Key(string(files)), manifest.Revision, nil
}

// WorkDir is where the shard works on the dataset in from: its own directory, or else from itself.
func (p Part) WorkDir(from string) string {
	if p.Dir == "" || disk.Absolute(p.Dir) == disk.Absolute(from) {
		return from
	}
	return p.Dir
}

// Seed copies the dataset in from, and its private state, to the shard's own directory, which must be another one.
// It returns that directory's lock, which the caller closes.
func (p Part) Seed(from string) (io.Closer, error) {
	base, revision, err := DigestDataset(from)
	if err != nil {
		return nil, err
	}
	if base == "" && !store.At(from).Exists() {
		_, err := dataset.Open(from) // Its error says what is there instead.
		return nil, err
	}
	origin := store.Share{From: disk.Absolute(from), Base: base, Revision: revision}
	isCurrent, err := checkSeedable(p.Dir, origin)
	if err != nil {
		return nil, err
	}
	lock, err := store.At(p.Dir).Lock()
	if err != nil {
		return nil, err
	}
	if !isCurrent {
		err = copyDataset(p.Dir, origin)
	}
	if err == nil {
		err = Set{Dirs: []string{origin.From}}.CopyState(p.Dir, true)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// checkSeedable refuses a directory that would lose a task. It reports whether the dataset there can stay.
func checkSeedable(dir string, origin store.Share) (bool, error) {
	had, isShard, err := store.At(dir).Shard().Load()
	if err != nil {
		return false, err
	}
	if err := dataset.CheckWritable(dir); err != nil {
		return false, err
	}
	if !isShard && dataset.Is(dir) {
		return false, usage.Errorf("%s holds a dataset that is no shard; give --out a new directory", dir)
	}
	// A shard that was made from this dataset, or from a copy of it, has only tasks that its verdicts give again.
	hasSameOrigin := had.From == origin.From || had.From != "" && had.Base == origin.Base
	if had.Stage != "" && !hasSameOrigin {
		return false, checkCovers(origin.From, dir)
	}
	// Tasks that a shard has added would change how the work is divided. Its verdicts bring them back.
	return had.From == origin.From && had.Base == origin.Base && had.Stage != store.StageValidate, nil
}

// checkCovers refuses to replace the dataset in dir with one that lacks any of its tasks.
func checkCovers(from, dir string) error {
	old, err := fixesOf(dir)
	if err != nil || !dataset.Is(dir) {
		return err
	}
	next, err := fixesOf(from)
	if err != nil {
		return err
	}
	for fix := range old {
		if !next[fix] {
			return usage.Errorf("%s holds a shard of another dataset; give --out a new directory", dir)
		}
	}
	return nil
}

// fixesOf returns the repository and fix commit of each task in dir, which may have no dataset.
func fixesOf(dir string) (map[string]bool, error) {
	if !dataset.Is(dir) {
		return nil, nil
	}
	data, err := dataset.Open(dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	fixes := map[string]bool{}
	for t, err := range data.Tasks() {
		if err != nil {
			return nil, err
		}
		fixes[t.Repo+" "+t.FixCommit] = true
	}
	return fixes, nil
}

func copyDataset(dir string, origin store.Share) error {
	// An empty record comes first, so that a copy that is cut short is made again.
	if err := store.At(dir).Shard().Save(store.Share{}); err != nil {
		return err
	}
	if err := dataset.Clone(origin.From, dir); err != nil {
		return err
	}
	return store.At(dir).Shard().Save(origin)
}
