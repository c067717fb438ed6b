// Package store keeps the private state of a dataset's directory: what was mined,
// each verdict as soon as it is reached, and the logs. A dataset is whole
// without it.
//
//	.fixmine/mined.jsonl          the State, one change a line, and their checksum
//	.fixmine/verdicts/KEY.json    keyed by all that the verdict depends on
//	.fixmine/logs/FIX.log         the latest validation of a change
//	.fixmine/images/              the images of the mined statements
//	.fixmine/written/KEY.json     what a writer gave for a task
//	.fixmine/originals/KEY.json   a statement that a person has replaced
//	.fixmine/vetted/KEY.json      which hunks of a fix its tests notice
//	.fixmine/shard.json           which shard the directory is
//	.fixmine/merged.json          which shards were last merged into it
package store

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// Format is the version of the state that this release writes.
const Format = 1

// ErrNone is wrapped by the error for a directory in which nothing was mined.
var ErrNone = errors.New("has no mined changes")

// ErrDamaged is wrapped by the error for mined changes that cannot be trusted.
var ErrDamaged = errors.New("is damaged")

// State says where the changes came from.
type State struct {
	Format   int           `json:"format"`
	Settings task.Settings `json:"settings"`
	// Sources are by the repositories' names.
	Sources map[string]Source `json:"sources"`
	// Live says that the directory has been refreshed, so that its exported tasks stay as they are.
	Live bool `json:"live,omitempty"`
	// Exported digests the settings that the manifest had when this was stored. While it has the same, these are the later.
	Exported string `json:"exported,omitempty"`
}

// Source is one repository on this machine.
type Source struct {
	// Location is the path, or the URL without credentials, that it was given as.
	Location string `json:"location"`
	// Path is that of the local repository, and Scope its part of the cache.
	Path       string   `json:"path"`
	Scope      string   `json:"scope"`
	IssueFiles []string `json:"issue_files,omitempty"`
	// IssueFilesGone says that the statements come from files, which could not be found.
	IssueFilesGone bool `json:"issue_files_gone,omitempty"`
	// Since is the window's start as it was spelled, such as 90d.
	Since string `json:"since,omitempty"`
	// Revalidate is the [ValidationKey] under which the exported tasks are to be judged again.
	Revalidate string `json:"revalidate,omitempty"`
	// Skipped says that it was left out of the latest mining.
	Skipped bool `json:"skipped,omitempty"`
	// Failure says why it could not be mined.
	Failure string `json:"failure,omitempty"`
}

// Paths lists the local repositories.
func (s State) Paths() []string {
	var paths []string
	for _, source := range s.Sources {
		if source.Path != "" {
			paths = append(paths, source.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Store is the state of one dataset's directory.
type Store struct{ dataset string }

// At returns the store of a dataset's directory. Neither has to exist.
func At(dataset string) Store { return Store{dataset: dataset} }

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dataset, ".fixmine"}, parts...)...)
}

// Exists reports whether the directory has private state, or may have some that cannot be seen.
func (s Store) Exists() bool {
	_, err := os.Stat(s.path())
	return !disk.IsAbsent(err)
}

// Lock keeps other processes from writing to the directory until the result is closed.
func (s Store) Lock() (io.Closer, error) {
	if err := os.MkdirAll(s.dataset, 0o755); err != nil {
		return nil, fmt.Errorf("making the output folder: %w; choose another with --out", err)
	}
	held, err := disk.TryLock(s.path("lock"))
	if _, busy := errors.AsType[*disk.LockedError](err); busy {
		return nil, fmt.Errorf("%s is %w; wait for it, or choose another folder", s.dataset, err)
	}
	if err != nil {
		return nil, err
	}
	for _, dir := range append([]string{"."}, results...) {
		disk.Sweep(s.path(dir)) // A killed process may have left unfinished files.
	}
	if _, err := os.Lstat(s.path(".gitignore")); err != nil {
		if err := disk.WriteBytes(s.path(".gitignore"), []byte("*\n")); err != nil {
			return nil, errors.Join(err, held.Close())
		}
	}
	return held, nil
}

// results are the directories whose files each stand alone.
var results = []string{"verdicts", "logs", "images", "written", "vetted"}

// Borrow copies another directory's verdicts, logs, images, written statements and vettings.
// Of two files with one name, the newer stays.
func (s Store) Borrow(from Store) error {
	for _, dir := range results {
		if err := disk.LinkOrCopy(from.path(dir), s.path(dir), true); err != nil {
			return err
		}
	}
	return nil
}

// BorrowMined replaces the state and the changes with another directory's.
func (s Store) BorrowMined(from Store) error {
	if err := os.RemoveAll(s.path("mined.jsonl")); err != nil {
		return err
	}
	return disk.LinkOrCopy(from.path("mined.jsonl"), s.path("mined.jsonl"), true)
}

// ShardsDir holds the directories of shards that a scheduler runs.
func (s Store) ShardsDir() string { return s.path("shards") }

// TriedTasks are the ids of the tasks on which any run has a trial.
func (s Store) TriedTasks() (map[string]bool, error) {
	runs, err := os.ReadDir(s.path("runs"))
	if err != nil && !disk.IsAbsent(err) {
		return nil, err
	}
	ids := map[string]bool{}
	for _, run := range runs {
		trials, err := os.ReadDir(s.path("runs", run.Name(), "trials"))
		if err != nil && !disk.IsAbsent(err) {
			return nil, err
		}
		for _, trial := range trials {
			// The name is the escaped id, a digest of what the agent was given, and the trial's number.
			parts := strings.Split(trial.Name(), ".")
			escaped := strings.Join(parts[:max(0, len(parts)-2)], ".")
			if id, err := url.PathUnescape(escaped); err == nil && id != "" {
				ids[id] = true
			}
		}
	}
	return ids, nil
}
