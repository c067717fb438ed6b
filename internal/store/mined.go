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
	"os"
	"syscall"

	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/task"
)

// lastLine ends the file, with the checksum of the lines before it.
func lastLine(lines hash.Hash) []byte {
	return fmt.Appendf(nil, "{\"sha256\":\"%x\"}\n", lines.Sum(nil))
}

// SaveMined replaces the state and the changes as one step.
func (s Store) SaveMined(state State, changes []task.Change) error {
	state.Format = Format
	if err := s.saveImages(changes); err != nil {
		return err
	}
	return atomicfile.Write(s.path("mined.jsonl"), func(w io.Writer) error {
		lines := sha256.New()
		encoder := json.NewEncoder(io.MultiWriter(w, lines))
		err := encoder.Encode(state)
		for i := 0; i < len(changes) && err == nil; i++ {
			err = encoder.Encode(changes[i])
		}
		if err == nil {
			_, err = w.Write(lastLine(lines))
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
	lines := checksummed{bufio.NewReaderSize(file, 1<<16), sha256.New()}
	line, err := lines.next()
	if err == nil {
		err = json.Unmarshal(line, &state)
	}
	if state.Format > Format {
		return state, nil, fmt.Errorf("%s has state format %d, and this fixmine reads up to %d; upgrade to a fixmine that reads format %[2]d", file.Name(), state.Format, Format)
	}
	if err == nil && state.Format < 1 {
		err = errors.New("its first line has no format")
	}
	for err == nil {
		if line, err = lines.next(); err == nil && all {
			changes = append(changes, task.Change{})
			err = json.Unmarshal(line, &changes[len(changes)-1])
		}
	}
	if !errors.Is(err, io.EOF) || state.Format < 1 {
		return State{}, nil, fmt.Errorf("%s %w: %w; run `fixmine build` or `fixmine mine` again, which keeps the verdicts", file.Name(), ErrDamaged, err)
	}
	return state, changes, nil
}

type checksummed struct {
	*bufio.Reader
	sum hash.Hash
}

// next gives io.EOF only at a last line that is right.
func (c checksummed) next() ([]byte, error) {
	line, err := c.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return nil, errors.New("it does not end with its checksum")
	} else if err == nil && bytes.Equal(line, lastLine(c.sum)) {
		return nil, io.EOF
	}
	c.sum.Write(line)
	return line, err
}
