package runs

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fixmine/fixmine/task"
)

// Spending counts all the tokens that a run has used. It is safe for concurrent use.
type Spending struct {
	path   string
	before map[string]task.Tokens

	mu   sync.Mutex
	sums map[string]task.Tokens
	err  error
}

type entry struct {
	Model string `json:"model"`
	task.Tokens
}

// spentDir has a file for each process that has worked on the run, so that those of shards can be joined.
const spentDir = "spent"

// Spending opens the record of spending for a shard of that name, or with none for the whole run.
// It passes over a line that a crash has cut short.
func (r Run) Spending(shard string) (*Spending, error) {
	dir := filepath.Join(r.dir, spentDir)
	s := &Spending{
		path:   filepath.Join(dir, rand.Text()+".jsonl"),
		sums:   map[string]task.Tokens{},
		before: map[string]task.Tokens{},
	}
	if shard != "" {
		s.path = filepath.Join(dir, shard+"."+filepath.Base(s.path))
	}
	files, err := list(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		isOwn := shard == "" || strings.HasPrefix(file.Name(), shard+".")
		for line := range bytes.Lines(text) {
			var e entry
			if json.Unmarshal(line, &e) != nil {
				continue
			}
			s.sums[e.Model] = s.sums[e.Model].Plus(e.Tokens)
			if !isOwn {
				s.before[e.Model] = s.before[e.Model].Plus(e.Tokens)
			}
		}
	}
	return s, os.MkdirAll(dir, 0o755)
}

// Before gives the part of the sums that the shard has not spent itself.
func (s *Spending) Before() map[string]task.Tokens { return s.before }

// Add counts a reply.
func (s *Spending) Add(model string, tokens task.Tokens) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sums[model] = s.sums[model].Plus(tokens)
	line, _ := json.Marshal(entry{model, tokens}) // It has only text and whole numbers.
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = file.Write(append(line, '\n'))
		err = errors.Join(err, file.Close())
	}
	if s.err == nil {
		s.err = err
	}
}

// Sums gives the tokens by model, and the first error in storing them.
func (s *Spending) Sums() (map[string]task.Tokens, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.sums), s.err
}
