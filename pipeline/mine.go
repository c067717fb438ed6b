package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// mine writes nothing until it has changes, so bad input leaves no folder behind.
// It fails only if each repository does.
func (j *job) mine(ctx context.Context) error {
	j.state.Sources = map[string]store.Source{}
	all, failed := new(spool), map[string]error{}
	defer all.close()
	for _, r := range j.wanted {
		failed[r.Settings.Repo] = j.fetch(ctx, r)
	}
	if err := cmp.Or(ctx.Err(), j.allFailed(failed)); err != nil {
		return err
	} else if err := j.openDir(); err != nil {
		return err
	}
	for _, r := range j.wanted {
		name := r.Settings.Repo
		if failed[name] == nil {
			var changes []task.Change
			changes, failed[name] = j.mineOne(ctx, r)
			if err := cmp.Or(ctx.Err(), all.add(changes)); err != nil {
				return err
			}
		}
	}
	if err := j.allFailed(failed); err != nil {
		return err
	} else if all.count == 0 && !j.state.Live {
		return j.emptyWindow(ctx)
	}
	for _, r := range j.wanted {
		if name := r.Settings.Repo; failed[name] != nil {
			j.warn("%s is passed over: %v", name, failed[name])
			j.state.Sources[name] = store.Source{Location: j.state.Sources[name].Location, IssueFiles: j.state.Sources[name].IssueFiles, Failure: failed[name].Error()}
		}
	}
	if err := j.takeLock(); err != nil {
		return err
	} else if err := j.store().SaveMined(j.state, all.changes()); err != nil {
		return err
	}
	return j.openMined(j.store())
}

func (j *job) fetch(ctx context.Context, r task.Repository) (err error) {
	source := store.Source{Location: git.WithoutCredentials(r.Location)}
	for _, path := range r.IssueFiles {
		absolute, _ := filepath.Abs(path) // Without it, the file is only not remembered.
		source.IssueFiles = append(source.IssueFiles, absolute)
	}
	if r.Location == "" {
		err = errNoLocation(r.Settings.Repo)
	} else if source.Path, source.Scope, err = openSource(ctx, r.Location, j.Progress); !git.IsURL(r.Location) {
		source.Location, _ = filepath.Abs(r.Location)
	}
	if j.state.Sources[r.Settings.Repo] = source; err != nil {
		return err
	}
	return j.holdSource(ctx, r.Settings.Repo)
}

// allFailed gives each repository's error, unless one has none.
func (j *job) allFailed(failed map[string]error) error {
	for _, err := range failed {
		if err == nil {
			return nil
		}
	}
	if len(failed) == 1 {
		return sourceError{failed[j.wanted[0].Settings.Repo]}
	}
	err := fmt.Errorf("none of the %d repositories could be mined", len(failed))
	for _, r := range j.wanted {
		err = errors.Join(err, fmt.Errorf("  %s: %w", r.Settings.Repo, failed[r.Settings.Repo]))
	}
	return sourceError{err}
}

// sourceError is an [ErrNothingMined] with the words of its cause.
type sourceError struct{ error }

func (e sourceError) Unwrap() []error { return []error{e.error, ErrNothingMined} }

func (j *job) openDir() error {
	if j.Dir == "" {
		j.Dir = defaultDir(cmp.Or(j.state.Settings.Repo, "combined"), j.state.Paths())
	}
	if err := j.checkDir(); err != nil || !j.store().Exists() {
		return err
	}
	return j.takeLock() // A second process is told at once.
}

func (j *job) mineOne(ctx context.Context, r task.Repository) ([]task.Change, error) {
	task.Progress{Stage: "mine"}.Send(j.Progress)
	return miner.Mine(ctx, miner.Options{
		Repo: j.state.Sources[r.Settings.Repo].Path, Settings: r.Settings, IssueFiles: r.IssueFiles, Offline: j.Offline, Warn: j.Warn, Progress: j.Progress,
	})
}

func (j *job) emptyWindow(ctx context.Context) error {
	settings, newest := j.state.Settings, ""
	if settings.Repo != "" && settings.Ref == "" {
		newest = newestCommit(ctx, j.state.Sources[settings.Repo].Path)
	}
	return fmt.Errorf("%w from %s to %s%s; widen --since and --until, or name another branch with --ref",
		ErrEmptyWindow, day(settings.Since), cmp.Or(day(settings.Until), "now"), newest)
}
