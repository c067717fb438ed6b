package runs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// The files of a trial.
const (
	PatchFile      = "patch.diff"
	TranscriptFile = "transcript"
	AgentLog       = "agent.log"
	TestLog        = "tests.log"
	gatewayFile    = "gateway.json"
	recordFile     = "trial.json"
)

// Record is a trial as it is stored.
type Record struct {
	task.Trial
	// Worked says that the agent's part is done, so that only grading can be left.
	Worked bool `json:"worked"`
	// Tests digests what the grade rests on.
	Tests string `json:"tests,omitempty"`
	// Packages are the project's own.
	Packages []string `json:"packages,omitempty"`
}

// Trial is the folder of one trial.
type Trial struct{ Dir string }

// Trial is named by all that the agent is given, so one for a task that has since
// been reworded stays on disk, and is not found.
func (r Run) Trial(t task.Task, number int) Trial {
	given := cache.Key(slices.Concat([]string{t.SealedCommit, t.ProblemStatement, t.Interface}, t.ImageAssets)...)
	return Trial{filepath.Join(r.dir, "trials", fmt.Sprintf("%s.%.8s.%d", url.PathEscape(t.InstanceID), given, number))}
}

// HasWork reports whether an agent has finished any trial.
func (r Run) HasWork() bool {
	entries, _ := os.ReadDir(filepath.Join(r.dir, "trials")) // Without the folder there is none.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		record, _, err := Trial{filepath.Join(r.dir, "trials", entry.Name())}.Record()
		return record.Worked || err != nil
	})
}

// Record reports false for a trial that has not been made.
func (t Trial) Record() (record Record, found bool, err error) {
	found, err = readJSON(t.Path(recordFile), &record)
	return record, found, err
}

// Save stores the record, after the trial's files.
func (t Trial) Save(record Record) error { return writeJSON(t.Path(recordFile), record) }

// Reset empties the folder, the record first.
func (t Trial) Reset() error {
	if err := os.Remove(t.Path(recordFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(t.Dir)
}

// Path is that of one of the trial's files.
func (t Trial) Path(name string) string { return filepath.Join(t.Dir, name) }

// Write stores a file. Only a patch is stored when it is empty.
func (t Trial) Write(name, text string) error {
	if text == "" && name != PatchFile {
		return nil
	}
	return atomicfile.WriteBytes(t.Path(name), []byte(text))
}

// Read gives no text for a file that was not stored.
func (t Trial) Read(name string) (string, error) {
	text, err := os.ReadFile(t.Path(name))
	if errors.Is(err, fs.ErrNotExist) && name != PatchFile {
		return "", nil
	}
	return string(text), err
}

// Gateway returns the gateway's record, which is empty if nothing reached it.
func (t Trial) Gateway() (record gateway.Record, err error) {
	_, err = readJSON(t.Path(gatewayFile), &record)
	return record, err
}

// SaveGateway stores the gateway's record.
func (t Trial) SaveGateway(record gateway.Record) error {
	if len(record.Requests) == 0 {
		return nil
	}
	return writeJSON(t.Path(gatewayFile), record)
}

// Take copies another run's tokens, and each of its trials that is later than r's.
func (r Run) Take(from Run) error {
	entries, _ := os.ReadDir(filepath.Join(from.dir, "trials")) // Without the folder there is none.
	for _, entry := range entries {
		source, target := Trial{filepath.Join(from.dir, "trials", entry.Name())}, Trial{filepath.Join(r.dir, "trials", entry.Name())}
		made, err := os.Stat(source.Path(recordFile))
		if had, missing := os.Stat(target.Path(recordFile)); err != nil || missing == nil && !had.ModTime().Before(made.ModTime()) {
			continue
		}
		// The folder goes into place whole.
		staged := filepath.Join(r.dir, "merging")
		if err := cmp.Or(os.RemoveAll(staged), atomicfile.Share(source.Dir, staged, true), target.Reset(), os.MkdirAll(filepath.Dir(target.Dir), 0o755)); err != nil {
			return err
		} else if err := os.Rename(staged, target.Dir); err != nil {
			return err
		}
	}
	return atomicfile.Share(filepath.Join(from.dir, spentDir), filepath.Join(r.dir, spentDir), false)
}
