package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// mine writes nothing until it has changes, so bad input leaves no directory behind.
// It fails only if each repository does.
func (j *job) mine(ctx context.Context) error {
	all := new(spool)
	defer all.close()
	failed := map[string]error{}
	for _, r := range j.wanted {
		changes, err := j.mineOne(ctx, r)
		failed[r.Settings.Repo] = err
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := all.add(changes); err != nil {
			return err
		}
	}
	if err := j.allFailed(failed); err != nil {
		return err
	}
	if all.count == 0 && !j.hasDataset {
		return j.emptyWindow(ctx)
	}
	for _, r := range j.wanted {
		if name := r.Settings.Repo; failed[name] != nil {
			j.warn("%s is passed over: %v", name, failed[name])
			source := j.state.Sources[name]
			source.Failure = failed[name].Error()
			j.state.Sources[name] = source
		}
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	if err := j.saveState(all.changes()); err != nil {
		return err
	}
	return j.openMined(j.store())
}

func (j *job) fetch(ctx context.Context, r task.Repository) error {
	if r.Location == "" {
		return fmt.Errorf("the dataset does not say where %s is; give its path or URL with --repo, or to `build` as REPO", r.Settings.Repo)
	}
	path, scope, err := j.openStored(ctx, r.Location)
	if err != nil {
		return err
	}
	source := j.state.Sources[r.Settings.Repo]
	source.Path = path
	source.Scope = scope
	j.state.Sources[r.Settings.Repo] = source
	return j.holdSource(ctx, r.Settings.Repo)
}

// isMined reports whether the mined changes have a repository's.
func (j *job) isMined(repo string) bool {
	source := j.state.Sources[repo]
	return source.Path != "" && source.Failure == "" && !source.Skipped
}

// lacksIssueFiles reports whether a repository was mined without the files that its statements come from.
func (j *job) lacksIssueFiles(repo string) bool {
	source := j.state.Sources[repo]
	return j.state.Settings.For(repo).UsesIssueFiles && (source.IssueFilesGone || len(source.IssueFiles) == 0)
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

func (j *job) mineOne(ctx context.Context, r task.Repository) ([]task.Change, error) {
	if err := j.fetch(ctx, r); err != nil {
		return nil, err
	}
	task.Progress{Stage: "mine"}.Send(j.Progress)
	return miner.Mine(ctx, miner.Options{
		Repo: j.state.Sources[r.Settings.Repo].Path, Settings: r.Settings, IssueFiles: r.IssueFiles,
		Offline: j.Offline, Anonymous: j.isAnonymous(r), Warn: j.Warn, Progress: j.Progress,
	})
}

func (j *job) emptyWindow(ctx context.Context) error {
	settings := j.state.Settings
	newest := ""
	if settings.Repo != "" && settings.Ref == "" {
		newest = newestCommit(ctx, j.state.Sources[settings.Repo].Path)
	}
	return fmt.Errorf("%w from %s to %s%s; widen --since and --until, or name another branch with --ref",
		ErrEmptyWindow, day(settings.Since), cmp.Or(day(settings.Until), "now"), newest)
}
