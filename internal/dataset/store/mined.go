package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

// lastLine ends the file, with the checksum of the lines before it.
func lastLine(lines hash.Hash) []byte {
	return fmt.Appendf(nil, "{\"sha256\":\"%x\"}\n", lines.Sum(nil))
}

// SaveMined replaces the state and the changes as one step.
func (s Store) SaveMined(state State, changes iter.Seq2[task.Change, error]) error {
	state.Format = Format
	return disk.Write(s.path("mined.jsonl"), func(w io.Writer) error {
		lines := sha256.New()
		encoder := json.NewEncoder(io.MultiWriter(w, lines))
		if err := encoder.Encode(state); err != nil {
			return err
		}
		for change, err := range changes {
			if err != nil {
				return err
			}
			for i, image := range change.Images {
				if err := s.Statements().SaveImage(change.Task.ImageAssets[i], image); err != nil {
					return err
				}
			}
			if err := encoder.Encode(change); err != nil {
				return err
			}
		}
		_, err := w.Write(lastLine(lines))
		return err
	})
}

// Mined is the open file of the mined changes. It is safe for concurrent use.
type Mined struct {
	State
	file *os.File
	// starts are the offsets of the changes' lines, and of the line after them.
	starts []int64
}

// State reads the state alone.
func (s Store) State() (State, error) {
	m, err := s.Mined()
	if err != nil {
		return State{}, err
	}
	return m.State, m.Close()
}

// KnownState is the zero State where none was stored, or it is damaged. State that cannot be read is an error.
func (s Store) KnownState() (State, error) {
	state, err := s.State()
	if errors.Is(err, ErrNone) || errors.Is(err, ErrDamaged) {
		return State{}, nil
	}
	return state, err
}

// Mined checks the whole file, and keeps none of its changes in memory. The caller closes it.
func (s Store) Mined() (*Mined, error) {
	file, err := os.Open(s.path("mined.jsonl"))
	if disk.IsAbsent(err) {
		return nil, fmt.Errorf("%s %w; run `fixmine mine REPO --since DATE --out %[1]s` first", s.dataset, ErrNone)
	}
	if err != nil {
		return nil, err
	}
	m := &Mined{file: file}
	if err := m.scan(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return m, nil
}

func (m *Mined) scan() error {
	lines := checksummed{bufio.NewReaderSize(m.file, 1<<16), sha256.New()}
	line, err := lines.next()
	if err == nil {
		err = json.Unmarshal(line, &m.State)
	}
	if m.Format > Format {
		return fmt.Errorf("%s has state format %d, and this fixmine reads up to %d; upgrade to a fixmine that reads format %[2]d",
			m.file.Name(), m.Format, Format)
	}
	if err == nil && m.Format < 1 {
		err = errors.New("its first line has no format")
	}
	for offset := int64(0); err == nil; line, err = lines.next() {
		offset += int64(len(line))
		m.starts = append(m.starts, offset)
	}
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return err
	}
	if !errors.Is(err, io.EOF) || m.Format < 1 {
		return fmt.Errorf("%s %w: %w; run `fixmine build` or `fixmine mine` again, which keeps the verdicts",
			m.file.Name(), ErrDamaged, err)
	}
	return nil
}

// Change reads the change at an index.
func (m *Mined) Change(i int) (task.Change, error) {
	var change task.Change
	line := make([]byte, m.starts[i+1]-m.starts[i])
	_, err := m.file.ReadAt(line, m.starts[i])
	if err == nil {
		err = json.Unmarshal(line, &change)
	}
	return change, err
}

// Changes streams all changes in order.
func (m *Mined) Changes() iter.Seq2[task.Change, error] {
	return func(yield func(task.Change, error) bool) {
		for i := range len(m.starts) - 1 {
			if !yield(m.Change(i)) {
				return
			}
		}
	}
}

// IsStored is false for a Mined that has only a State, which stands for a dataset without mined changes.
func (m *Mined) IsStored() bool { return m.file != nil }

// Close closes the file.
func (m *Mined) Close() error { return m.file.Close() }

type checksummed struct {
	*bufio.Reader
	sum hash.Hash
}

// next reads a line. It returns io.EOF only at a last line with the right checksum.
func (c checksummed) next() ([]byte, error) {
	line, err := c.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it does not end with its checksum")
	}
	if err == nil && bytes.Equal(line, lastLine(c.sum)) {
		return nil, io.EOF
	}
	c.sum.Write(line)
	return line, err
}
