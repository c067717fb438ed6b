package pipeline

import (
	"bufio"
	"encoding/gob"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// spool holds the changes of many repositories, all but the latest's on disk.
type spool struct {
	count   int
	latest  []task.Change
	file    *os.File
	encoder *gob.Encoder
	remove  func() error
}

func (s *spool) add(changes []task.Change) (err error) {
	if len(s.latest) > 0 && s.file == nil {
		err = s.open()
	}
	for i := 0; i < len(s.latest) && err == nil; i++ {
		err = s.encoder.Encode(s.latest[i])
	}
	s.latest = changes
	s.count = s.count + len(changes)
	return err
}

func (s *spool) open() error {
	shared, err := cache.Open()
	if err != nil {
		return err
	}
	var dir string
	if dir, s.remove, err = shared.Temp(); err == nil {
		s.file, err = os.Create(filepath.Join(dir, "changes"))
		s.encoder = gob.NewEncoder(s.file)
	}
	return err
}

func (s *spool) changes() iter.Seq2[task.Change, error] {
	return func(yield func(task.Change, error) bool) {
		decoder := gob.NewDecoder(bufio.NewReader(io.NewSectionReader(s.file, 0, 1<<62)))
		for range s.count - len(s.latest) {
			var change task.Change
			if err := decoder.Decode(&change); !yield(change, err) {
				return
			}
		}
		for i := 0; i < len(s.latest) && yield(s.latest[i], nil); {
			i++
		}
	}
}

func (s *spool) close() {
	if s.remove != nil {
		_ = s.file.Close()
		_ = s.remove() // The next process sweeps what is left.
	}
}
