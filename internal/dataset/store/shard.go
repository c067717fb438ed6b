package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
)

// The stages that can be split into shards.
const (
	StageValidate = "validate"
	StageVet      = "vet"
	StageRun      = "run"
)

// Share marks a directory as one shard of a piece of work.
type Share struct {
	Format int    `json:"format"`
	Stage  string `json:"stage"`
	// Run is the name of the run, at [StageRun].
	Run   string `json:"run,omitempty"`
	Index int    `json:"index"`
	Count int    `json:"count"`
	// Work is a digest of what there is to do, and Plan of that and its division. All shards have the same two.
	Work string `json:"work"`
	Plan string `json:"plan"`
	// Base is a digest of the dataset that the work began from. From is its directory, if that is not the shard's.
	Base string `json:"base"`
	From string `json:"from,omitempty"`
	// Revision is the revision of that dataset.
	Revision int `json:"revision,omitempty"`
	// IDs are this shard's candidates or tasks.
	IDs  []string `json:"ids"`
	Done bool     `json:"done"`
	// Parts are the digests that [Shard.Finish] has taken.
	Parts map[string]string `json:"parts,omitempty"`
	// Failed are the repositories that could not be mined.
	Failed []string `json:"failed,omitempty"`
}

// What names the work, for messages.
func (s Share) What() string {
	switch s.Stage {
	case StageRun:
		return "the run " + s.Run
	case StageVet:
		return "a vetting"
	}
	return "a build, refresh or validation"
}

// Shard holds a directory's [Share], and a note of the last merge into it.
type Shard struct{ store Store }

// Shard returns that part of the store.
func (s Store) Shard() Shard { return Shard{s} }

// Load reports false for a directory that is not a shard.
func (s Shard) Load() (Share, bool, error) { return disk.ReadRecord[Share](s.store.path("shard.json")) }

// Save marks the directory as a shard.
func (s Shard) Save(share Share) error {
	share.Format = Format
	return disk.WriteRecord(s.store.path("shard.json"), share)
}

// Forget removes that mark.
func (s Shard) Forget() error { return os.RemoveAll(s.store.path("shard.json")) }

// LastMerge identifies the shards that were last merged into the directory, and the dataset that they gave.
func (s Shard) LastMerge() (string, error) {
	digest, _, err := disk.ReadRecord[string](s.store.path("merged.json"))
	return digest, err
}

// SaveLastMerge stores the digest for [Shard.LastMerge].
func (s Shard) SaveLastMerge(digest string) error {
	return disk.WriteRecord(s.store.path("merged.json"), digest)
}

// Finish marks the shard as done, with a digest of each part of the state that a merge reads.
func (s Shard) Finish(share Share) error {
	parts := []string{"mined.jsonl", "verdicts", "images", "written", "vetted"}
	if share.Run != "" {
		parts = append(parts, path.Join("runs", share.Run))
	}
	share.Done = true
	share.Parts = map[string]string{}
	for _, part := range parts {
		digest, err := digestFiles(s.store.path(part))
		if err != nil {
			return err
		}
		share.Parts[part] = digest
	}
	return s.Save(share)
}

// Check names the first part that has changed since [Shard.Finish].
func (s Shard) Check(share Share) error {
	for _, part := range slices.Sorted(maps.Keys(share.Parts)) {
		if !filepath.IsLocal(part) {
			return fmt.Errorf("%s %w", s.store.path("shard.json"), ErrDamaged)
		}
		now, err := digestFiles(s.store.path(part))
		if err != nil {
			return err
		}
		if now != share.Parts[part] {
			return fmt.Errorf("%s %w, or has changed since the shard was done", s.store.path(part), ErrDamaged)
		}
	}
	return nil
}

// digestFiles hashes a file, or those below a directory. It skips locks, and hidden files, which archivers add.
func digestFiles(root string) (string, error) {
	all := sha256.New()
	buffer := make([]byte, 1<<16)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if name == root && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "lock" || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		// The struct hides the file's WriteTo, which would allocate a buffer for each file.
		size, err := io.CopyBuffer(all, struct{ io.Reader }{file}, buffer)
		fmt.Fprintf(all, "\x00%s\x00%d\x00", strings.TrimPrefix(name, root), size)
		return err
	})
	return fmt.Sprintf("%x", all.Sum(nil)), err
}
