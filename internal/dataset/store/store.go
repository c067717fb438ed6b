// Package store keeps the private state of a dataset's directory: what was mined,
// each verdict as soon as it is reached, and the logs. A dataset is whole
// without it.
//
//	.fixmine/mined.jsonl          the State, one change a line, and their checksum
//	.fixmine/verdicts/KEY.json    keyed by all that the verdict depends on
//	.fixmine/logs/FIX.log         the latest validation of a change
//	.fixmine/images/              the images of the mined statements
//	.fixmine/written/KEY.json     what a writer gave for a task
//	.fixmine/vetted/KEY.json      which hunks of a fix its tests notice
//	.fixmine/shard.json           which share of some work the folder holds
//	.fixmine/merged.json          which shards were last merged into it
package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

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
func (s State) Paths() (paths []string) {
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
	if busy := new(disk.LockedError); errors.As(err, &busy) {
		return nil, fmt.Errorf("%s is %w; wait for it, or choose another folder", s.dataset, err)
	} else if err != nil {
		return nil, err
	}
	s.sweep()
	if _, err := os.Lstat(s.path(".gitignore")); err != nil {
		if err := disk.WriteBytes(s.path(".gitignore"), []byte("*\n")); err != nil {
			return nil, errors.Join(err, held.Close())
		}
	}
	return held, nil
}

// results are the directories whose files each stand alone.
var results = []string{"verdicts", "logs", "images", "written", "vetted"}

// sweep removes the files that a killed writer had not finished.
func (s Store) sweep() {
	for _, folder := range append([]string{"."}, results...) {
		disk.Sweep(s.path(folder))
	}
}
