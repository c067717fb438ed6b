package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// job is what the steps of one call share. Once it has changes, it holds the
// directory's lock.
type job struct {
	Options
	// wanted are the repositories to mine, each with its name.
	wanted []task.Repository
	// spelledSince has the start of their windows as it was given.
	spelledSince map[string]string
	// hasDataset says that the mining adds to an exported dataset.
	hasDataset bool
	state      store.State
	mined      *store.Mined
	past       *past
	// kept are the exported tasks that stay as they are, and changes are all others.
	kept, changes []*entry
	// keptOf has the kept tasks by repository.
	keptOf map[string][]*entry
	// decided holds the ids of the tasks that have trials or reviews, and spared those that keep their statements for that reason.
	decided, spared map[string]bool
	// share is set where the job is one shard, and owned holds its ids.
	share *store.Share
	owned map[string]bool
	// shards are the directories that are being merged, and merged holds their ids.
	shards  []string
	merged  map[string]bool
	leftOut []Failure
	// unready says why a repository's candidates could not be judged.
	unready map[string]string
	result  *Result
	lock    io.Closer
	// sources keep clones in the cache from being cleaned away, by their paths.
	sources map[string]io.Closer
}

func (j *job) store() store.Store { return store.At(j.Dir) }

func (j *job) close() {
	j.forget()
	if j.lock != nil {
		_ = j.lock.Close()
	}
	for _, held := range j.sources {
		_ = held.Close()
	}
}

// forget drops what was read of the directory.
func (j *job) forget() {
	if j.past != nil {
		j.past.close()
	}
	if j.mined != nil {
		_ = j.mined.Close()
	}
	j.past = nil
	j.mined = nil
	j.kept = nil
	j.changes = nil
}

func (j *job) takeLock() (err error) {
	if j.lock == nil {
		j.lock, err = j.store().Lock()
	}
	return err
}

func (j *job) holdSource(ctx context.Context, repo string) error {
	path := j.state.Sources[repo].Path
	if j.sources[path] != nil {
		return nil
	}
	if !exists(path) {
		return fmt.Errorf("the repository that was mined is no longer at %s; run `fixmine mine` on it again, which keeps the verdicts", path)
	}
	dir, err := cache.Open()
	if err != nil {
		return err
	}
	held, err := dir.Use(ctx, path, "")
	if err == nil {
		j.sources[path] = held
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
	if j.Spread != nil {
		return nil
	}
	recipe := j.Settings.Recipe
	if len(j.wanted) == 1 { // Of several, one that needs more may fail alone.
		recipe = j.wanted[0].Settings.Recipe
	}
	_, err := testbed.OpenSandbox(ctx, j.Sandbox, recipe, j.Warn)
	return err
}

var errOvertaken = errors.New("has been given other settings since it was mined here")

// resume takes up what an earlier call has mined.
func (j *job) resume(context.Context) error {
	if !j.store().Exists() {
		_, err := j.store().State()
		return err
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	if err := j.openMined(j.store()); err != nil {
		return err
	}
	exported, err := exportedSettings(j.Dir)
	if err != nil || !isOvertaken(j.state, exported) {
		return err
	}
	j.forget()
	return fmt.Errorf("%s %w; run `fixmine build --out %[1]s`, which keeps the verdicts", j.Dir, errOvertaken)
}

func (j *job) openMined(from store.Store) (err error) {
	j.forget()
	if j.mined, err = from.Mined(); err == nil {
		j.state = j.mined.State
	}
	return err
}

// resumeOrKeep also takes up a dataset that has no mined changes. All of it then stays.
func (j *job) resumeOrKeep(ctx context.Context) error {
	err := j.resume(ctx)
	lacksChanges := errors.Is(err, store.ErrNone) || errors.Is(err, errOvertaken)
	if !lacksChanges || !dataset.Is(j.Dir) {
		return err
	}
	data, err := dataset.Open(j.Dir)
	if err != nil {
		return err
	}
	defer data.Close()
	if j.Writer != "" {
		return fmt.Errorf("%s lacks the mined changes that a writer works on; give --writer to `fixmine refresh`, for new tasks", j.Dir)
	}
	if j.Restate {
		return fmt.Errorf("%s lacks the mined changes that have the statements; give --restate to `fixmine build`", j.Dir)
	}
	j.state = store.State{Settings: data.Manifest.Settings, Live: true}
	return j.takeLock()
}

// adjust stores the settings of validation that the caller has changed.
func (j *job) adjust(ctx context.Context) (err error) {
	if j.wanted, err = j.named(ctx); err != nil {
		return err
	}
	exported, err := exportedSettings(j.Dir)
	if err != nil {
		return err
	}
	each := slices.Clone(j.state.Settings.Each())
	for i, stored := range each {
		s := j.Settings
		if at := indexOf(j.wanted, stored.Repo); at >= 0 {
			s = j.wanted[at].Settings
		}
		j.warnOfMiningSettings(stored, s)
		s.Recipe.Paths = nil // They decided what was mined.
		each[i] = j.overlay(stored, task.Settings{
			Limit: s.Limit, Repeats: s.Repeats, TimeoutSeconds: s.TimeoutSeconds, InstallTimeoutSeconds: s.InstallTimeoutSeconds,
			Limits: s.Limits, Recipe: s.Recipe, Rules: task.Rules,
		})
	}
	if reflect.DeepEqual(each, j.state.Settings.Each()) && !j.Revalidate {
		return nil
	}
	j.state.Settings = joined(j.state.Settings.Writer, each)
	j.markRevalidation(exported)
	return j.saveState(j.mined.Changes())
}

// warnOfMiningSettings speaks up when a config was edited in a way that only
// mining can act on.
func (j *job) warnOfMiningSettings(stored, given task.Settings) {
	ofChanges := func(l task.Limits) [3]int64 { return [3]int64{l.PatchBytes, l.FileBytes, int64(l.Files)} }
	differs := func(a, b []string) bool { return len(a) > 0 && !slices.Equal(a, b) }
	if differs(given.TestGlobs, stored.TestGlobs) || differs(given.SourceGlobs, stored.SourceGlobs) || differs(given.Branches, stored.Branches) ||
		differs(given.Recipe.Paths, stored.Recipe.Paths) || given.Limits != (task.Limits{}) && ofChanges(given.Limits) != ofChanges(stored.Limits) ||
		cmp.Or(given.Kind, stored.Kind) != stored.Kind || cmp.Or(given.Ref, stored.Ref) != stored.Ref || given.AllowEarly && !stored.AllowEarly {
		j.warn("the config changes what is mined, which validation cannot; run `fixmine mine` or `fixmine build` with it")
	}
}
