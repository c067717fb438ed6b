package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Spool keeps tasks in a temporary file, so that they can be read in any order without being in memory.
type Spool struct {
	// Heads are in the order in which the tasks came. The caller may sort them.
	Heads []Head
	file  *os.File
}

// Head is what a [Spool] keeps of a task in memory.
type Head struct {
	InstanceID, FixCommit, LandedAt string
	offset, size                    int64
}

// maxHead is far more than an id, a hash and a time take.
const maxHead = 512

// NewSpool takes up to [MaxRows] tasks. The caller closes it.
func NewSpool(tasks iter.Seq2[task.Task, error]) (*Spool, error) {
	file, err := os.CreateTemp("", "fixmine-rows-")
	if err != nil {
		return nil, err
	}
	s := &Spool{file: file}
	// Once unlinked, the file disappears however the process ends.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.fill(tasks); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Spool) fill(tasks iter.Seq2[task.Task, error]) error {
	var offset int64
	for t, err := range tasks {
		switch {
		case err != nil:
			return err
		case len(s.Heads) == MaxRows:
			return usage.Errorf("there are more than %d tasks, the limit; split them", MaxRows)
		case len(t.InstanceID)+len(t.FixCommit)+len(t.LandedAt) > maxHead:
			return usage.Errorf("the task %.60q has an instance_id, fix_commit or landed_at that is too long", t.InstanceID)
		}
		text, _ := json.Marshal(t) // Strings always encode.
		if _, err := s.file.Write(text); err != nil {
			return fmt.Errorf("%w; set TMPDIR to a directory with room for the tasks", err)
		}
		s.Heads = append(s.Heads, Head{
			InstanceID: strings.Clone(t.InstanceID), FixCommit: strings.Clone(t.FixCommit),
			LandedAt: strings.Clone(t.LandedAt), offset: offset, size: int64(len(text)),
		})
		offset += int64(len(text))
	}
	return nil
}

// Task reads the whole task that head stands for.
func (s *Spool) Task(head Head) (task.Task, error) {
	var t task.Task
	err := json.NewDecoder(io.NewSectionReader(s.file, head.offset, head.size)).Decode(&t)
	return t, err
}

// Close frees the file.
func (s *Spool) Close() error { return s.file.Close() }
