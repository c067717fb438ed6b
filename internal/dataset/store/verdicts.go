package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/task"
)

type verdictFile struct {
	Format    int          `json:"format"`
	FixCommit string       `json:"fix_commit"`
	Verdict   task.Verdict `json:"verdict"`
	// Limits are those that the config set.
	Limits task.Limits `json:"limits,omitzero"`
}

// ValidationKey is the same for settings under which a candidate gets the same verdict.
func ValidationKey(settings task.Settings) string { return cache.Key(keyParts(settings)...) }

// keyParts leaves the limits out: they decide only the verdicts of runs that pass them.
func keyParts(settings task.Settings) []string {
	recipe, _ := json.Marshal(settings.Recipe) // Strings alone always encode.
	parts := []string{fmt.Sprint(settings.Repeats), string(recipe)}
	if settings.Rules > 0 { // The first rules had no number.
		parts = append(parts, fmt.Sprint(settings.Rules))
	}
	return parts
}

func (s Store) verdictPath(change task.Change, settings task.Settings) string {
	t := change.Task
	parts := append([]string{t.BaseCommit, t.FixCommit, t.Patch, t.TestPatch}, keyParts(settings)...)
	return s.path("verdicts", cache.Key(parts...)+".json")
}

// Verdict returns the verdict that was reached under the same settings and rules. A
// damaged one counts as none, and so is reached again.
func (s Store) Verdict(change task.Change, settings task.Settings) (_ task.Verdict, found bool, _ error) {
	file, found, err := disk.ReadRecord[verdictFile](s.verdictPath(change, settings))
	if !found || file.Format != Format || file.FixCommit != change.Task.FixCommit {
		return task.Verdict{}, false, err
	}
	if file.Verdict.Reason == task.TooLarge && file.Limits != settings.Limits {
		return task.Verdict{}, false, nil
	}
	return file.Verdict, true, nil
}

// SaveVerdict stores a verdict with the log of its runs.
func (s Store) SaveVerdict(change task.Change, settings task.Settings, verdict task.Verdict, log []byte) error {
	if err := disk.WriteBytes(s.logPath(change.Task.FixCommit), log); err != nil {
		return err
	}
	return disk.WriteRecord(s.verdictPath(change, settings), verdictFile{Format, change.Task.FixCommit, verdict, settings.Limits})
}

func (s Store) logPath(fix string) string { return s.path("logs", filepath.Base(fix)+".log") }

// Log returns what the runs of a change printed, or nothing if it had none here. Of a log
// that cannot be read, it returns why.
func (s Store) Log(fix string) string {
	data, err := s.readLog(fix)
	if err != nil && !disk.IsAbsent(err) {
		return fmt.Sprintf("The log cannot be read: %v\n", err)
	}
	return string(data)
}

func (s Store) readLog(fix string) ([]byte, error) {
	if _, err := os.Lstat(s.logPath(fix)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(s.dataset)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name, _ := filepath.Rel(s.dataset, s.logPath(fix))
	return root.ReadFile(name)
}
