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

// Ledger counts all the tokens that a run has used. It is safe for concurrent use.
type Ledger struct {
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

// Ledger opens the ledger for a shard of that name, or with none for the whole run.
// It passes over a line that a crash has cut short.
func (r Run) Ledger(shard string) (*Ledger, error) {
	dir := filepath.Join(r.dir, spentDir)
	l := &Ledger{
		path:   filepath.Join(dir, rand.Text()+".jsonl"),
		sums:   map[string]task.Tokens{},
		before: map[string]task.Tokens{},
	}
	if shard != "" {
		l.path = filepath.Join(dir, shard+"."+filepath.Base(l.path))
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
			l.sums[e.Model] = l.sums[e.Model].Plus(e.Tokens)
			if !isOwn {
				l.before[e.Model] = l.before[e.Model].Plus(e.Tokens)
			}
		}
	}
	return l, os.MkdirAll(dir, 0o755)
}

// Before gives the part of the sums that the shard has not spent itself.
func (l *Ledger) Before() map[string]task.Tokens { return l.before }

// Add counts a reply.
func (l *Ledger) Add(model string, tokens task.Tokens) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sums[model] = l.sums[model].Plus(tokens)
	line, _ := json.Marshal(entry{model, tokens}) // It has only text and whole numbers.
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = file.Write(append(line, '\n'))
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
