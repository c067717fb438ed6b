package store

import (
	"os"

	"github.com/fixmine/fixmine/internal/disk"
)

// The stages that can be shared out.
const (
	StageValidate = "validate"
	StageVet      = "vet"
	StageRun      = "run"
)

// Share marks a directory as one shard of a piece of work.
type Share struct {
	Format int `json:"format"`
	// Run names the run, at that stage.
	Stage string `json:"stage"`
	Run   string `json:"run,omitempty"`
	Index int    `json:"index"`
	Count int    `json:"count"`
	// Work digests what there is to do, and Plan that and how it is shared out. All shards have the same.
	Work string `json:"work"`
	Plan string `json:"plan"`
	// Base digests the dataset that the work began from, and From is its directory where that is another.
	Base string `json:"base"`
	From string `json:"from,omitempty"`
	// Revision is that dataset's.
	Revision int `json:"revision,omitempty"`
	// IDs are this shard's candidates or tasks.
	IDs  []string `json:"ids"`
	Done bool     `json:"done"`
	// Parts are the digests that [Store.FinishShare] has taken.
	Parts map[string]string `json:"parts,omitempty"`
	// Failed are the repositories that could not be mined.
	Failed []string `json:"failed,omitempty"`
}

// ReadShare reports false for a directory that is no shard.
func (s Store) ReadShare() (Share, bool, error) { return disk.ReadRecord[Share](s.path("shard.json")) }

// SaveShare marks the directory.
func (s Store) SaveShare(share Share) error {
	share.Format = Format
	return disk.WriteRecord(s.path("shard.json"), share)
}

// ForgetShare makes the directory no shard.
func (s Store) ForgetShare() error { return os.RemoveAll(s.path("shard.json")) }

// What names the work.
func (s Share) What() string {
	switch s.Stage {
	case StageRun:
		return "the run " + s.Run
	case StageVet:
		return "a vetting"
	}
	return "a build, refresh or validation"
}

// Merged identifies the shards that were last merged into the directory, and the dataset that they gave.
func (s Store) Merged() (string, error) {
	digest, _, err := disk.ReadRecord[string](s.path("merged.json"))
	return digest, err
}

// SaveMerged stores it.
func (s Store) SaveMerged(digest string) error {
	return disk.WriteRecord(s.path("merged.json"), digest)
}

// ShardsDir holds the directories of shards that a scheduler runs.
func (s Store) ShardsDir() string { return s.path("shards") }

// Borrow takes over another directory's verdicts, logs, images, written statements and vetting.
// Of two files of one name, the newer stays.
func (s Store) Borrow(from Store) error {
	for _, folder := range results {
		if err := disk.LinkOrCopy(from.path(folder), s.path(folder), true); err != nil {
			return err
		}
	}
	return nil
}

// BorrowMined takes over another directory's state and changes.
func (s Store) BorrowMined(from Store) error {
	if err := os.RemoveAll(s.path("mined.jsonl")); err != nil {
		return err
	}
	return disk.LinkOrCopy(from.path("mined.jsonl"), s.path("mined.jsonl"), true)
}
