package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Refresh adds what has landed since to the dataset in Dir, which needs no private state.
// Its tasks stay as they are, but for reviews, rewritten statements and reverts.
//
// It uses the stored settings, with those that are set here laid over them. The window
// keeps its start, and ends at Settings.Until or else now. Repo, if set, is where a
// dataset's one repository now is. Repositories are matched by name or by their commits, and added if they are new.
// Nothing new is no error, and neither is the failure of some of the repositories.
func Refresh(ctx context.Context, opts Options) (*Result, error) {
	return run(ctx, opts, (*job).seed, (*job).recall, (*job).probe, (*job).mine, (*job).finish)
}

// recall settles what a refresh mines.
func (j *job) recall(ctx context.Context) error {
	data, err := openDataset(j.Dir)
	if err != nil {
		return err
	}
	defer data.Close()
	stored := data.Manifest.Settings
	if err := data.CheckAnswers(); err != nil {
		return err
	} else if err := j.takeLock(); err != nil {
		return err
	}
	state, _ := j.store().State() // Without one, the manifest has all but local paths.
	if err := j.locate(ctx, data, state); err != nil {
		return err
	}
	given, err := j.named(ctx)
	if err != nil {
		return err
	}
	var stopped []task.Settings
	for _, s := range stored.Each() {
		r := task.Repository{Location: j.Repo, Settings: j.Settings, IssueFiles: j.IssueFiles, Credentials: j.Credentials}
		if at := slices.IndexFunc(given, func(r task.Repository) bool { return r.Settings.Repo == s.Repo }); at >= 0 {
			r, given, s.Stopped = given[at], slices.Delete(slices.Clone(given), at, at+1), false
		}
		if s.Stopped = s.Stopped || slices.Contains(j.Stop, s.Repo); s.Stopped {
			stopped = append(stopped, s)
			continue
		}
		if r.Settings.Repo, r.Settings.Since = "", ""; s.Until == stored.Until {
			s.Until = "" // An earlier end is the repository's own.
		}
		if r.Settings.Until == j.Settings.Until {
			r.Settings.Until = ""
		}
		j.wanted = append(j.wanted, remembered(r, s, state.Sources[s.Repo]))
	}
	for _, r := range given {
		r.Settings.Since = cmp.Or(r.Settings.Since, stored.Since)
		j.wanted = append(j.wanted, r)
	}
	for i := range j.wanted {
		j.wanted[i].Settings.Until = cmp.Or(j.wanted[i].Settings.Until, j.Settings.Until)
	}
	if at := slices.IndexFunc(j.Stop, func(repo string) bool { return stored.For(repo).Repo != repo }); at >= 0 {
		return usage.Errorf("%s has no repository %s; give --stop a name as its manifest has it", j.Dir, j.Stop[at])
	} else if len(j.wanted) == 0 {
		return usage.Errorf("that would stop every repository of %s; leave one, or refresh it no more", j.Dir)
	}
	j.state = store.State{Settings: stored, Live: true}
	if err := j.completeWanted(); err != nil || len(stopped) == 0 {
		return err
	}
	return j.keepStopped(data, stopped)
}

// keepStopped keeps the settings of those stopped repositories of which the dataset has a change.
func (j *job) keepStopped(data *dataset.Dataset, stopped []task.Settings) error {
	bases, err := firstBases(data)
	each := slices.Clone(j.state.Settings.Each())
	for _, s := range stopped {
		if len(bases[s.Repo]) > 0 || slices.ContainsFunc(data.Manifest.Dropped, func(d task.Dropped) bool { return d.Repo == s.Repo }) {
			s.Until = j.state.Settings.Until // So that the dataset's window is that of the others.
			each = append(each, s)
		}
	}
	j.state.Settings = joined(j.state.Settings, each)
	return err
}

// remembered fills in what is not given of a repository.
func remembered(r task.Repository, stored task.Settings, source store.Source) task.Repository {
	if r.Settings = config.Overlay(stored, r.Settings); isRemote(stored.URL) {
		source.Location = cmp.Or(source.Location, stored.URL)
	}
	r.Location = cmp.Or(r.Location, source.Location)
	if len(r.IssueFiles) == 0 && !slices.ContainsFunc(source.IssueFiles, func(path string) bool { return !exists(path) }) {
		r.IssueFiles = source.IssueFiles
	}
	return r
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func errNoLocation(repo string) error {
	return fmt.Errorf("the dataset does not say where %s is; give its path or URL with --repo", repo)
}
