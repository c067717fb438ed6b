package pipeline

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/setup/trust"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// ErrEmptyWindow is wrapped by the error for a window in which nothing landed.
var ErrEmptyWindow = errors.New("no change landed in the window")

// ErrNothingMined is wrapped by the error of a call that could mine none of its repositories.
var ErrNothingMined = errors.New("no repository could be mined")

// mine mines the plan's repositories, stores their changes and returns them.
// It writes nothing until it has changes, and fails only if every repository does.
func mine(ctx context.Context, dir *directory, p *plan, opts Options) (*store.Mined, error) {
	var all spool
	defer all.close()
	var failures []error
	for _, r := range p.repositories {
		source := p.state.Sources[r.Settings.Repo]
		changes, err := mineRepository(ctx, dir, r, &source, opts)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			source.Failure = err.Error()
			failures = append(failures, err)
		}
		p.state.Sources[r.Settings.Repo] = source
		if err := all.add(changes); err != nil {
			return nil, err
		}
	}
	if len(failures) == len(p.repositories) {
		return nil, nothingMined(p.repositories, failures)
	}
	if all.count == 0 && !p.hasDataset {
		return nil, emptyWindow(ctx, p.state)
	}
	for _, r := range p.repositories {
		if failure := p.state.Sources[r.Settings.Repo].Failure; failure != "" {
			warnf(opts.Warn, "%s is skipped: %s", r.Settings.Repo, failure)
		}
	}
	if err := dir.takeLock(); err != nil {
		return nil, err
	}
	if err := dir.saveMined(p.state, all.changes()); err != nil {
		return nil, err
	}
	return dir.readMined()
}

// mineRepository also records in source where the repository is on this machine.
func mineRepository(ctx context.Context, dir *directory, r task.Repository, source *store.Source, opts Options,
) ([]task.Change, error) {
	location := r.Location
	if location == "" {
		return nil, fmt.Errorf("the dataset does not say where %s is; give its path or URL with --repo, or to `build` as REPO",
			r.Settings.Repo)
	}
	// An address that only the dataset names may be a stranger's, so it gets no credentials.
	if !trust.Address(remoteAddress(location)) {
		task.Progress{Stage: "fetch"}.Send(opts.Progress)
		var err error
		if location, err = cache.PublicMirror(ctx, location); err != nil {
			return nil, fmt.Errorf("%w. %s", err, askedWithoutCredentials(r.Location, dir.path))
		}
	}
	path, scope, err := cache.Repository(ctx, location, opts.Progress)
	if err != nil {
		return nil, err
	}
	source.Path = path
	source.Scope = scope
	if err := dir.holdClone(ctx, path); err != nil {
		return nil, err
	}
	task.Progress{Stage: "mine"}.Send(opts.Progress)
	untrusted := slices.DeleteFunc(addressesOf(r), trust.Address)
	if len(untrusted) > 0 {
		warnf(opts.Warn, "%s", askedWithoutCredentials(untrusted[0], dir.path))
	}
	return miner.Mine(ctx, miner.Options{
		Repo: path, Settings: r.Settings, IssueFiles: r.IssueFiles,
		Offline: opts.Offline, Anonymous: len(untrusted) > 0, Warn: opts.Warn, Progress: opts.Progress,
	})
}

// nothingMined joins the failures of all repositories.
func nothingMined(repositories []task.Repository, failures []error) error {
	if len(failures) == 1 {
		return miningError{failures[0]}
	}
	err := fmt.Errorf("none of the %d repositories could be mined", len(failures))
	for i, r := range repositories {
		err = fmt.Errorf("%w\n  %s: %w", err, r.Settings.Repo, failures[i])
	}
	return miningError{err}
}

// miningError is an [ErrNothingMined] with the words of its cause.
type miningError struct{ error }

func (e miningError) Unwrap() []error { return []error{e.error, ErrNothingMined} }

func emptyWindow(ctx context.Context, state store.State) error {
	settings := state.Settings
	newest := ""
	if settings.Repo != "" && settings.Ref == "" {
		newest = newestCommit(ctx, state.Sources[settings.Repo].Path)
	}
	return fmt.Errorf("%w from %s to %s%s; widen --since and --until, or name another branch with --ref",
		ErrEmptyWindow, day(settings.Since), cmp.Or(day(settings.Until), "now"), newest)
}

// newestCommit is a clause for the error of an empty window.
func newestCommit(ctx context.Context, path string) string {
	if repo, err := git.Open(ctx, path); err == nil {
		defer repo.Close()
		if date, err := repo.Output(ctx, nil, "log", "-1", "--format=%cs", "HEAD"); err == nil {
			return " (the newest commit is from " + strings.TrimSpace(string(date)) + ")"
		}
	}
	return ""
}

// spool collects the changes of many repositories. Only the latest repository's stay in memory.
type spool struct {
	count  int
	latest []task.Change
	// file has the earlier changes. It is made when the first of them is written.
	file    *os.File
	encoder *gob.Encoder
	remove  func() error
}

func (s *spool) add(changes []task.Change) error {
	if len(s.latest) > 0 && s.file == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	for _, change := range s.latest {
		if err := s.encoder.Encode(change); err != nil {
			return err
		}
	}
	s.latest = changes
	s.count += len(changes)
	return nil
}

func (s *spool) open() error {
	shared, err := cache.Open()
	if err != nil {
		return err
	}
	dir, remove, err := shared.Temp()
	if err != nil {
		return err
	}
	s.remove = remove
	s.file, err = os.Create(filepath.Join(dir, "changes"))
	s.encoder = gob.NewEncoder(s.file)
	return err
}

func (s *spool) changes() iter.Seq2[task.Change, error] {
	return func(yield func(task.Change, error) bool) {
		decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
		for range s.count - len(s.latest) {
			var change task.Change
			err := decoder.Decode(&change)
			if !yield(change, err) {
				return
			}
		}
		for _, change := range s.latest {
			if !yield(change, nil) {
				return
			}
		}
	}
}

func (s *spool) close() {
	if s.remove != nil {
		_ = s.file.Close()
		_ = s.remove() // The next process sweeps up what is left.
	}
}
