package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// planRefresh plans to mine the dataset's repositories again, and any new ones that are given.
func planRefresh(ctx context.Context, dir *directory, opts Options) (*plan, error) {
	if err := opts.accept(); err != nil {
		return nil, err
	}
	if err := dir.enterShard(opts.Shard); err != nil {
		return nil, err
	}
	data, err := dir.store().OpenDataset()
	if err != nil {
		return nil, err
	}
	data.Close()
	old, err := readStored(dir, opts.Warn)
	if err != nil {
		return nil, err
	}
	for _, repo := range opts.Stop {
		if !old.has(repo) {
			return nil, usage.Errorf("%s has no repository %s; give --stop a name as its manifest has it", dir.path, repo)
		}
	}
	if opts.Afresh {
		return nil, usage.Errorf("a refresh keeps the existing tasks; to start afresh, use `fixmine build --afresh`")
	}
	general := opts.repository()
	given := opts.Repositories
	onlyName := old.data.Manifest.Settings.Repo
	switch {
	case opts.Repo == "":
		given, err = locate(ctx, given, old, opts.Progress)
	case onlyName != "": // Repo says where the only repository now is.
		err = checkIsCloneOf(ctx, opts.Repo, onlyName, old.data, opts.Progress)
	default: // Repo is one of several, or a new one.
		given, err = locate(ctx, append(slices.Clip(given), general), old, opts.Progress)
		general.Location = ""
	}
	if err == nil && len(given) == 0 {
		err = old.checkOnlyOne(general, len(old.repositories()))
	}
	if err != nil {
		return nil, err
	}
	p := &plan{state: store.State{Live: true}}
	if given, p.leftOut, err = nameRepositories(ctx, given); err != nil {
		return nil, err
	}
	var stopped []task.Settings
	for _, before := range old.repositories() {
		before.Stopped = before.Stopped && !hasRepository(given, before.Repo) || slices.Contains(opts.Stop, before.Repo)
		if before.Stopped {
			stopped = append(stopped, before)
			continue
		}
		r := findRepository(given, before.Repo, general)
		p.repositories = append(p.repositories, extendWindow(r, before, old, opts))
	}
	for _, r := range given {
		if !old.has(r.Settings.Repo) {
			r.Settings.Since = cmp.Or(r.Settings.Since, old.settings.Since)
			r.Settings.Until = cmp.Or(r.Settings.Until, opts.Settings.Until)
			p.repositories = append(p.repositories, r)
		}
	}
	if len(p.repositories) == 0 {
		return nil, usage.Errorf("that would stop every repository of %s; leave at least one, or stop refreshing the dataset", dir.path)
	}
	return p, p.settle(old, stopped, nil, opts.Revalidate)
}

// extendWindow completes a stored repository for a refresh. Its window keeps its start. It ends with the
// refresh's window, unless the repository has an end of its own.
func extendWindow(r task.Repository, before task.Settings, old stored, opts Options) task.Repository {
	r.Settings.Repo = ""
	r.Settings.Since = ""
	if before.Until == old.settings.Until {
		before.Until = ""
	}
	if r.Settings.Until == opts.Settings.Until {
		r.Settings.Until = ""
	}
	r = old.fillIn(r, before, opts.Unset)
	r.Settings.Until = cmp.Or(r.Settings.Until, opts.Settings.Until)
	return r
}
