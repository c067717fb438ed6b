package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/task"
)

// OpenFor opens a host for the tasks of a dataset. One that was built on this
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
		// The limits come from this machine's state, so that a stranger's dataset does not choose its own.
		own.Settings.Limits = cmp.Or(opts.Settings.Limits, state.Settings.For(repo).Limits)
		own.Scope = cmp.Or(state.Sources[repo].Scope, scope+repo)
		return Open(ctx, own)
	}
	first := data.Manifest.Settings.Each()[0].Repo
	host, err := open(ctx, first)
	if err == nil && len(data.Manifest.Settings.Repositories) > 0 {
		host.openSibling = open
		host.siblings = map[string]*Host{first: host}
	}
	return host, err
}

// For returns the host of one of the dataset's repositories, which is closed with h.
// They share no cache, since one's dependencies may hold a later release of another.
func (h *Host) For(ctx context.Context, repo string) (*Host, error) {
	if h.openSibling == nil {
		return h, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.siblings[repo] == nil {
		host, err := h.openSibling(ctx, repo)
		if err != nil {
			return nil, err
		}
		h.siblings[repo] = host
	}
	return h.siblings[repo], nil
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
