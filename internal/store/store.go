// Package store keeps the private state of a dataset's folder: what was mined,
// each verdict as soon as it is reached, and the logs. A dataset is whole
// without it.
//
//	.fixmine/mined.jsonl          the State, then one change a line
//	.fixmine/verdicts/KEY.json    keyed by all that the verdict depends on
//	.fixmine/logs/FIX.log         the latest validation of a change
//	.fixmine/images/              the images of the mined statements
//	.fixmine/written/KEY.md       what a writer gave for a task
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/lock"
	"github.com/fixmine/fixmine/task"
)

// Format is the version of the state that this release writes.
const Format = 1

// ErrNone is wrapped by the error for a folder in which nothing was mined.
var ErrNone = errors.New("has no mined changes")

// State says where the changes came from.
type State struct {
	Format int `json:"format"`
	// Source is the path of the local repository, and Scope its part of the cache.
	Source   string        `json:"source"`
	Scope    string        `json:"scope"`
	Settings task.Settings `json:"settings"`
}

// Store is the state of one dataset's folder.
type Store struct{ dataset string }

// At returns the store of a dataset's folder. Neither has to exist.
func At(dataset string) Store { return Store{dataset: dataset} }

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.dataset, ".fixmine"}, parts...)...)
}

// Lock keeps other processes from writing to the folder until the result is closed.
func (s Store) Lock() (io.Closer, error) {
	if err := os.MkdirAll(s.dataset, 0o755); err != nil {
		return nil, fmt.Errorf("making the output folder: %w; choose another with --out", err)
	}
	held, err := lock.Try(s.path("lock"))
	if busy := new(lock.HeldError); errors.As(err, &busy) {
		return nil, fmt.Errorf("%s is %w; wait for it, or choose another folder", s.dataset, err)
	} else if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(s.path(".gitignore")); err != nil {
		if err := atomicfile.WriteBytes(s.path(".gitignore"), []byte("*\n")); err != nil {
			return nil, errors.Join(err, held.Close())
		}
	}
	return held, nil
}

// SaveMined replaces the state and the changes as one step.
func (s Store) SaveMined(state State, changes []task.Change) error {
	state.Format = Format
	if err := s.saveImages(changes); err != nil {
		return err
	}
	return atomicfile.Write(s.path("mined.jsonl"), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		err := encoder.Encode(state)
		for i := 0; i < len(changes) && err == nil; i++ {
			err = encoder.Encode(changes[i])
		}
		return err
	})
}

// State reads the state alone.
func (s Store) State() (State, error) {
	state, _, err := s.read(false)
	return state, err
}

// Mined reads the state and the changes.
func (s Store) Mined() (State, []task.Change, error) { return s.read(true) }

func (s Store) read(all bool) (state State, changes []task.Change, err error) {
	file, err := os.Open(s.path("mined.jsonl"))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return state, nil, fmt.Errorf("%s %w; run `fixmine mine REPO --since DATE --out %[1]s` first", s.dataset, ErrNone)
	} else if err != nil {
		return state, nil, err
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	err = decoder.Decode(&state)
	if state.Format > Format {
		return state, nil, fmt.Errorf("%s has state format %d, and this fixmine reads up to %d; upgrade fixmine", file.Name(), state.Format, Format)
	}
	if err == nil && state.Format < 1 {
		err = errors.New("its first line has no format")
	}
	if err == nil && all {
		changes, err = readChanges(decoder)
	}
	if err != nil {
		return state, nil, fmt.Errorf("%s is damaged: %w; delete it and mine again, which keeps the verdicts", file.Name(), err)
	}
	return state, changes, nil
}

func readChanges(decoder *json.Decoder) (changes []task.Change, err error) {
	for {
		var change task.Change
		if err := decoder.Decode(&change); errors.Is(err, io.EOF) {
			return changes, nil
		} else if err != nil {
			return nil, err
		} else if change.Task.FixCommit == "" {
			return nil, fmt.Errorf("change %d has no commit", len(changes)+1)
		}
		changes = append(changes, change)
	}
}
