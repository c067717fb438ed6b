package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// mine writes nothing until it has changes, so bad input leaves no folder behind.
func (j *job) mine(ctx context.Context) error {
	settings, err := complete(j.Settings, time.Now())
	if err != nil {
		return err
	}
	src, err := openSource(ctx, j.Repo, j.Progress)
	if err != nil {
		return err
	}
	if err := j.holdSource(ctx, src.path); err != nil {
		return err
	}
	if settings.Repo == "" {
		if settings.Repo, err = miner.Name(ctx, j.Repo); err != nil {
			return err
		}
	}
	j.Dir = cmp.Or(j.Dir, src.defaultDir(settings.Repo))
	if err := j.checkDir(settings.Repo); err != nil {
		return err
	}
	if j.store().Exists() { // A second process is told at once.
		if err := j.takeLock(); err != nil {
			return err
		}
	}
	task.Progress{Stage: "mine"}.Send(j.Progress)
	j.changes, err = miner.Mine(ctx, miner.Options{Repo: src.path, Settings: settings, IssueFiles: j.IssueFiles, Offline: j.Offline, Warn: j.Warn, Progress: j.Progress})
	if err != nil {
		return err
	}
	if len(j.changes) == 0 {
		if settings.Ref != "" {
			src.newest = "" // It describes HEAD.
		}
		return fmt.Errorf("%w from %s to %s%s; widen --since and --until, or name another branch with --ref",
			ErrEmptyWindow, day(settings.Since), cmp.Or(day(settings.Until), "now"), src.newest)
	}
	if err := j.takeLock(); err != nil {
		return err
	}
	j.keepIDs()
	j.state = store.State{Source: src.path, Scope: src.scope, Settings: settings}
	return j.store().SaveMined(j.state, j.changes)
}

func day(instant string) string {
	date, _, _ := strings.Cut(instant, "T")
	return date
}

// complete fills the defaults in and spells the dates as instants, so that the
// stored settings mean the same on any later day.
func complete(s task.Settings, now time.Time) (task.Settings, error) {
	if s.Since == "" {
		return s, usage.Errorf("--since is missing; give the cutoff date, as in --since 2026-02-01 or --since 90d")
	}
	since, _, err := config.ParseDate(s.Since, now)
	if err != nil {
		return s, fmt.Errorf("--since: %w", err)
	}
	s.Since = since.Format(time.RFC3339)
	if s.Until != "" {
		_, until, err := config.ParseDate(s.Until, now)
		if err != nil {
			return s, fmt.Errorf("--until: %w", err)
		}
		if until.Before(since) {
			return s, usage.Errorf("--until %s is before --since %s; swap them", s.Until, day(s.Since))
		}
		s.Until = until.Format(time.RFC3339)
	}
	s.Recipe.Paths = slices.Clone(s.Recipe.Paths)
	for i, dir := range s.Recipe.Paths {
		if s.Recipe.Paths[i] = path.Clean(dir); !fs.ValidPath(s.Recipe.Paths[i]) {
			return s, usage.Errorf("--path %s is not inside the repository; give a folder from its root, as in services/api", dir)
		}
	}
	s.Limit, s.Repeats = max(s.Limit, 0), max(s.Repeats, 1)
	s.TimeoutSeconds = cmp.Or(s.TimeoutSeconds, testbed.DefaultTimeout.Seconds())
	s.InstallTimeoutSeconds = cmp.Or(s.InstallTimeoutSeconds, testbed.DefaultInstallTimeout.Seconds())
	return s, nil
}

// checkDir refuses a folder whose contents could not be made again.
func (j *job) checkDir(name string) error {
	if err := dataset.CheckWritable(j.Dir); err != nil {
		return err
	}
	state, err := j.store().State()
	if errors.Is(err, store.ErrDamaged) {
		j.warn("the mined changes in %s are damaged, and are mined again; the verdicts are kept", j.Dir)
	} else if err != nil && !errors.Is(err, store.ErrNone) {
		return err
	}
	if err != nil && dataset.Is(j.Dir) {
		if _, noVerdicts := os.Stat(filepath.Join(j.Dir, ".fixmine", "verdicts")); noVerdicts != nil && errors.Is(err, store.ErrNone) {
			return fmt.Errorf("%s holds a dataset without the verdicts that it was built from; choose another folder with --out", j.Dir)
		}
	}
	if dataset.Is(j.Dir) { // One that cannot be replaced is refused before the work, not after.
		data, err := dataset.Open(j.Dir)
		if err != nil {
			return err
		}
		defer data.Close()
		state.Settings.Repo = cmp.Or(state.Settings.Repo, data.Manifest.Settings.Repo)
	}
	if held := state.Settings.Repo; held != "" && held != name {
		return fmt.Errorf("%s holds the dataset of %s, not of %s; choose another folder with --out", j.Dir, held, name)
	}
	return nil
}
