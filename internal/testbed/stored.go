package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// OpenFor starts a lab for the tasks of a dataset. One that was built on this
// machine shares its sources' caches. Any other has caches of its own. Of the
// settings in opts, only the limits count.
func OpenFor(ctx context.Context, data *dataset.Dataset, opts Options) (*Host, error) {
	dir, err := filepath.Abs(data.Dir)
	if err != nil {
		return nil, err
	}
	scope, err := cache.ScopeOf(dir)
	if err != nil {
		return nil, err
	}
	state, err := store.At(dir).KnownState() // Without one, nothing is known of the sources.
	if err != nil {
		return nil, err
	}
	share, _, err := store.At(dir).Shard().Load()
	if err != nil {
		return nil, err
	}
	opts.Hide = append(state.Paths(), dir, cmp.Or(share.From, dir))
	open := func(ctx context.Context, repo string) (*Host, error) {
		own := opts
		own.Settings = data.Manifest.Settings.For(repo)
		own.Settings.TimeoutSeconds = cmp.Or(opts.Settings.TimeoutSeconds, own.Settings.TimeoutSeconds)
		own.Settings.Limits = cmp.Or(opts.Settings.Limits, state.Settings.For(repo).Limits) // A stranger's dataset does not choose its own.
		own.Scope = cmp.Or(state.Sources[repo].Scope, scope+repo)
		return Open(ctx, own)
	}
	first := data.Manifest.Settings.Each()[0].Repo
	lab, err := open(ctx, first)
	if err == nil && len(data.Manifest.Settings.Repositories) > 0 {
		lab.family = &family{open: open, labs: map[string]*Host{first: lab}}
	}
	return lab, err
}

// family holds a lab for each repository of a dataset. They share no cache, since
// one's dependencies may hold a later release of another.
type family struct {
	open func(ctx context.Context, repo string) (*Host, error)
	mu   sync.Mutex
	labs map[string]*Host
}

// For returns the lab of one of the dataset's repositories, which is closed with l.
func (l *Host) For(ctx context.Context, repo string) (*Host, error) {
	if l.family == nil {
		return l, nil
	}
	l.family.mu.Lock()
	defer l.family.mu.Unlock()
	if l.family.labs[repo] == nil {
		lab, err := l.family.open(ctx, repo)
		if err != nil {
			return nil, err
		}
		l.family.labs[repo] = lab
	}
	return l.family.labs[repo], nil
}

// Host returns that of the bed's repository.
func (b *Workspace) Host() *Host { return b.lab }

func (l *Host) closeFamily() (err error) {
	if l.family != nil {
		for _, lab := range l.family.labs {
			if lab != l {
				err = errors.Join(err, lab.Close())
			}
		}
	}
	return err
}

// Stored is the subject for a task of a dataset, with the environment that the
// task records.
func Stored(ctx context.Context, data *dataset.Dataset, t task.Task) (Subject, error) {
	var recorded task.Environment
	if err := json.Unmarshal([]byte(t.Environment), &recorded); err != nil {
		return Subject{}, fmt.Errorf("reading the environment of %s: %w", t.InstanceID, err)
	}
	snapshot, err := data.Snapshot(ctx, t)
	return Subject{Snapshot: snapshot, Task: t, Recipe: recorded.Overrides, Recorded: recorded}, err
}

// CheckSeal proves that the base is sealed, and is the commit that the task
// names. It comes before any run on the base.
func (b *Workspace) CheckSeal(ctx context.Context) error {
	snapshot := b.subject.Snapshot
	if got, want := snapshot.Commit(), b.subject.Task.SealedCommit; got != want {
		return fmt.Errorf("the snapshot seals to %s, and the task names %s", got, want)
	}
	return snapshot.Check(ctx, b.trees[Base].files)
}
