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
		host.siblings = &siblings{first: first, open: open, hosts: map[string]*Host{}}
	}
	return host, err
}

// siblings holds the hosts of a dataset's repositories after the first. They share
// no cache, since one's dependencies may hold a later release of another.
type siblings struct {
	first string
	open  func(ctx context.Context, repo string) (*Host, error)
	mu    sync.Mutex
	hosts map[string]*Host
}

// For returns the host of one of the dataset's repositories, which is closed with h.
func (h *Host) For(ctx context.Context, repo string) (*Host, error) {
	s := h.siblings
	if s == nil || repo == s.first {
		return h, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hosts[repo] == nil {
		host, err := s.open(ctx, repo)
		if err != nil {
			return nil, err
		}
		s.hosts[repo] = host
	}
	return s.hosts[repo], nil
}

func (s *siblings) close() error {
	var err error
	if s != nil {
		for _, host := range s.hosts {
			err = errors.Join(err, host.Close())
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
