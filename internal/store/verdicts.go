package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/checked"
	"github.com/fixmine/fixmine/task"
)

type verdictFile struct {
	Format    int          `json:"format"`
	FixCommit string       `json:"fix_commit"`
	Verdict   task.Verdict `json:"verdict"`
	// Limits are those that the config set.
	Limits task.Limits `json:"limits,omitzero"`
}

// verdictPath leaves the limits out of the key: they decide only the verdicts of
// runs that pass them.
func (s Store) verdictPath(change task.Change, settings task.Settings) string {
	t := change.Task
	recipe, _ := json.Marshal(settings.Recipe) // Strings alone always encode.
	key := cache.Key(t.BaseCommit, t.FixCommit, t.Patch, t.TestPatch, fmt.Sprint(settings.Repeats), string(recipe))
	return s.path("verdicts", key+".json")
}

// Verdict returns the verdict that was reached under the same settings. A
// damaged one counts as none, and so is reached again.
func (s Store) Verdict(change task.Change, settings task.Settings) (task.Verdict, bool) {
	file, ok := checked.Read[verdictFile](s.verdictPath(change, settings))
	if !ok || file.Format != Format || file.FixCommit != change.Task.FixCommit || file.Verdict.Reason == task.TooLarge && file.Limits != settings.Limits {
		return task.Verdict{}, false
	}
	return file.Verdict, true
}

// SaveVerdict stores a verdict with the log of its runs.
func (s Store) SaveVerdict(change task.Change, settings task.Settings, verdict task.Verdict, log []byte) error {
	if err := atomicfile.WriteBytes(s.logPath(change.Task.FixCommit), log); err != nil {
		return err
	}
	return checked.Write(s.verdictPath(change, settings), verdictFile{Format, change.Task.FixCommit, verdict, settings.Limits})
}

func (s Store) logPath(fix string) string { return s.path("logs", filepath.Base(fix)+".log") }

// Log returns what the runs of a change printed, or nothing if it had none here.
func (s Store) Log(fix string) string {
	root, err := os.OpenRoot(s.dataset)
	if err != nil {
		return ""
	}
	defer root.Close()
	name, _ := filepath.Rel(s.dataset, s.logPath(fix))
	data, _ := root.ReadFile(name)
	return string(data)
}

// HasVerdicts reports whether anything has been validated in the folder.
func (s Store) HasVerdicts() bool {
	_, err := os.Stat(s.path("verdicts"))
	return err == nil
}
