package pipeline

import (
	"encoding/gob"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// spool collects the changes of many repositories. Only the latest repository's stay in memory.
type spool struct {
	count  int
	latest []task.Change
	// file has the earlier changes. It is made when the first of them is written.
	file    *os.File
	encoder *gob.Encoder
	remove  func() error
}

func (s *spool) add(changes []task.Change) error {
	if len(s.latest) > 0 && s.file == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	for _, change := range s.latest {
		if err := s.encoder.Encode(change); err != nil {
			return err
		}
	}
	s.latest = changes
	s.count += len(changes)
	return nil
}

func (s *spool) open() error {
	shared, err := cache.Open()
	if err != nil {
		return err
	}
	dir, remove, err := shared.Temp()
	if err != nil {
		return err
	}
	s.remove = remove
	s.file, err = os.Create(filepath.Join(dir, "changes"))
	s.encoder = gob.NewEncoder(s.file)
	return err
}

func (s *spool) changes() iter.Seq2[task.Change, error] {
	return func(yield func(task.Change, error) bool) {
		decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
		for range s.count - len(s.latest) {
			var change task.Change
			err := decoder.Decode(&change)
			if !yield(change, err) {
				return
			}
		}
		for _, change := range s.latest {
			if !yield(change, nil) {
				return
			}
		}
	}
}

func (s *spool) close() {
	if s.remove != nil {
		_ = s.file.Close()
		_ = s.remove() // The next process sweeps up what is left.
	}
}
