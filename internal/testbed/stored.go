package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/task"
)

// OpenFor starts a lab for the tasks of a dataset. One that was built on this
// machine shares its source's caches. Any other has caches of its own. Of the
// settings in opts, only the limits count.
func OpenFor(ctx context.Context, data *dataset.Dataset, opts Options) (*Lab, error) {
	dir, err := filepath.Abs(data.Dir)
	if err != nil {
		return nil, err
	}
	settings := data.Manifest.Settings
	settings.TimeoutSeconds = cmp.Or(opts.Settings.TimeoutSeconds, settings.TimeoutSeconds)
	settings.Limits = opts.Settings.Limits // A stranger's dataset does not choose its own.
	opts.Settings, opts.Hide = settings, []string{dir}
	if state, err := store.At(dir).State(); err == nil {
		opts.Settings.Limits = cmp.Or(settings.Limits, state.Settings.Limits)
		opts.Scope, opts.Hide = state.Scope, append(opts.Hide, state.Source)
	} else if opts.Scope, err = cache.ScopeOf(dir); err != nil {
		return nil, err
	}
	return Open(ctx, opts)
}

// Stored is the subject for a task of a dataset, with the environment that the
// task records.
func Stored(ctx context.Context, data *dataset.Dataset, t task.Task) (Subject, error) {
	var recorded task.Environment
	if err := json.Unmarshal([]byte(t.Environment), &recorded); err != nil {
		return Subject{}, fmt.Errorf("reading the environment of %s: %w", t.InstanceID, err)
	}
	snapshot, err := data.Snapshot(ctx, t)
	return Subject{Snapshot: snapshot, Task: t, Recipe: recorded.Overrides, Frozen: recorded}, err
}

// CheckSeal proves that the base is sealed, and is the commit that the task
// names. It comes before any run on the base.
func (b *Bed) CheckSeal(ctx context.Context) error {
	snapshot := b.subject.Snapshot
	if got, want := snapshot.Commit(), b.subject.Task.SealedCommit; got != want {
		return fmt.Errorf("the snapshot seals to %s, and the task names %s", got, want)
	}
	return snapshot.Check(ctx, b.trees[Base].files)
}
