package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// job is what the steps of one call share. Once it has changes, it holds the
// folder's lock.
type job struct {
	Options
	state   store.State
	changes []task.Change
	lock    io.Closer
	// source keeps a clone in the cache from being cleaned away.
	source io.Closer
	// exported is the result with the statements as they were written.
	exported *Result
}

func (j *job) store() store.Store { return store.At(j.Dir) }

func (j *job) close() {
	for _, held := range []io.Closer{j.lock, j.source} {
		if held != nil {
			_ = held.Close()
		}
	}
}

func (j *job) takeLock() (err error) {
	if j.lock == nil {
		j.lock, err = j.store().Lock()
	}
	return err
}

func (j *job) holdSource(ctx context.Context, path string) error {
	dir, err := cache.Open()
	if err == nil {
		j.source, err = dir.Use(ctx, path, "")
	}
	return err
}

func (j *job) warn(format string, args ...any) {
	if j.Warn != nil {
		j.Warn(fmt.Sprintf(format, args...))
	}
}

// probe fails before any work is done where there could be no validation.
func (j *job) probe(ctx context.Context) error {
	_, err := testbed.OpenSandbox(ctx, j.Sandbox, j.Settings.Recipe, j.Warn)
	return err
}

// resume takes up what an earlier call has mined.
func (j *job) resume(ctx context.Context) (err error) {
	if _, err := j.store().State(); err != nil {
		return err
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	if j.state, j.changes, err = j.store().Mined(); err != nil {
		return err
	}
	if _, err := os.Stat(j.state.Source); err != nil {
		return fmt.Errorf("the repository that was mined is no longer at %s; run `fixmine mine` on it again, which keeps the verdicts", j.state.Source)
	}
	return j.holdSource(ctx, j.state.Source)
}

// adjust stores the settings of validation that the caller has changed.
func (j *job) adjust(context.Context) error {
	stored, given := &j.state.Settings, j.Settings
	before := *stored
	j.warnOfMiningSettings()
	stored.Limit = max(0, cmp.Or(given.Limit, stored.Limit))
	stored.Repeats = cmp.Or(given.Repeats, stored.Repeats)
	stored.TimeoutSeconds = cmp.Or(given.TimeoutSeconds, stored.TimeoutSeconds)
	stored.InstallTimeoutSeconds = cmp.Or(given.InstallTimeoutSeconds, stored.InstallTimeoutSeconds)
	stored.Limits = cmp.Or(given.Limits, stored.Limits)
	if !reflect.ValueOf(given.Recipe).IsZero() {
		given.Recipe.Paths = stored.Recipe.Paths // They decided what was mined.
		stored.Recipe = given.Recipe
	}
	if reflect.DeepEqual(before, *stored) {
		return nil
	}
	return j.store().SaveMined(j.state, j.changes)
}

// warnOfMiningSettings speaks up when a config was edited in a way that only
// mining can act on.
func (j *job) warnOfMiningSettings() {
	stored, given := j.state.Settings, j.Settings
	ofChanges := func(l task.Limits) [3]int64 { return [3]int64{l.PatchBytes, l.FileBytes, int64(l.Files)} }
	differs := func(a, b []string) bool { return len(a) > 0 && !slices.Equal(a, b) }
	if differs(given.TestGlobs, stored.TestGlobs) || differs(given.SourceGlobs, stored.SourceGlobs) || differs(given.Branches, stored.Branches) ||
		differs(given.Recipe.Paths, stored.Recipe.Paths) || given.Limits != (task.Limits{}) && ofChanges(given.Limits) != ofChanges(stored.Limits) ||
		cmp.Or(given.Kind, stored.Kind) != stored.Kind || cmp.Or(given.Ref, stored.Ref) != stored.Ref || given.AllowEarly && !stored.AllowEarly {
		j.warn("the config changes what is mined, which validation cannot; run `fixmine mine` or `fixmine build` with it")
	}
}

func (j *job) export(ctx context.Context) error {
	if j.Writer != "" {
		j.state.Settings.Writer = writerName(j.Writer)
		if err := j.store().SaveMined(j.state, j.changes); err != nil {
			return err
		}
	}
	result := j.result()
	if err := j.reword(ctx, result.Tasks); err != nil {
		return err
	}
	if err := j.examine(ctx, result.Tasks); err != nil {
		return err
	}
	j.exported = result
	task.Progress{Stage: "export"}.Send(j.Progress)
	j.warnOfLostTasks(result.Tasks)
	return export.Write(ctx, export.Options{
		Dir: j.Dir, Repo: j.state.Source, Settings: j.state.Settings,
		Tasks: result.Tasks, Dropped: result.Dropped, Images: j.store().Images(), Warn: j.Warn,
	})
}

func (j *job) warnOfLostTasks(tasks []task.Task) {
	old, err := dataset.Open(j.Dir)
	if err != nil {
		return // There is none yet, or Write will say what is wrong with it.
	}
	defer old.Close()
	kept := map[string]bool{}
	for _, t := range tasks {
		kept[t.FixCommit] = true
	}
	lost := 0
	for t, err := range old.Tasks() {
		if err == nil && !kept[t.FixCommit] {
			lost++
		}
	}
	if lost > 0 {
		j.warn("these settings leave out %d of the tasks that %s had; their verdicts are kept, so the earlier settings bring them back at once", lost, j.Dir)
	}
}
