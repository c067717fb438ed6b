package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/fixmine/fixmine/task"
)

// Ledger counts all the tokens that a run has used. It is safe for concurrent use.
type Ledger struct {
	path string
	mu   sync.Mutex
	sums map[string]task.Tokens
	err  error
}

type entry struct {
	Model string `json:"model"`
	task.Tokens
}

// Ledger passes over a line that a crash has cut short.
func (r Run) Ledger() (*Ledger, error) {
	l := &Ledger{path: filepath.Join(r.dir, "spent.jsonl"), sums: map[string]task.Tokens{}}
	text, err := os.ReadFile(l.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		if e := (entry{}); json.Unmarshal(line, &e) == nil {
			l.sums[e.Model] = l.sums[e.Model].Plus(e.Tokens)
		}
	}
	return l, nil
}

// Add counts a reply.
func (l *Ledger) Add(model string, tokens task.Tokens) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sums[model] = l.sums[model].Plus(tokens)
	line, _ := json.Marshal(entry{model, tokens}) // It has only text and whole numbers.
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = file.Write(append([]byte("\n"), line...)) // The break goes first, to end a line that was cut short.
		err = errors.Join(err, file.Close())
	}
	if l.err == nil {
		l.err = err
	}
}

// Sums gives the tokens by model, and the first error in storing them.
func (l *Ledger) Sums() (map[string]task.Tokens, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.sums), l.err
}
