package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// mine mines the plan's repositories, stores their changes and returns them. The caller closes the result.
// It writes nothing until it has changes, and fails only if every repository does.
func mine(ctx context.Context, dir *directory, p *plan, offline bool, out listener) (*store.Mined, error) {
	var all spool
	defer all.close()
	var failures []repoError
	for _, r := range p.repositories {
		source := p.state.Sources[r.Settings.Repo]
		changes, err := mineRepository(ctx, dir, r, &source, offline, out)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			source.Failure = err.Error()
			failures = append(failures, repoError{r.Settings.Repo, err})
		}
		p.state.Sources[r.Settings.Repo] = source
		if err := all.add(changes); err != nil {
			return nil, err
		}
	}
	if len(failures) == len(p.repositories) {
		return nil, nothingMined(failures)
	}
	if all.count == 0 && !p.hasDataset {
		return nil, emptyWindow(ctx, p.state)
	}
	for _, failure := range failures {
		out.warnf("%s is skipped: %v", failure.repo, failure.err)
	}
	if err := dir.takeLock(); err != nil {
		return nil, err
	}
	if err := dir.saveMined(p.state, all.changes()); err != nil {
		return nil, err
	}
	return dir.store().Mined()
}

// mineRepository also records in source where the repository is on this machine.
func mineRepository(ctx context.Context, dir *directory, r task.Repository, source *store.Source, offline bool,
	out listener,
) ([]task.Change, error) {
	location := r.Location
	if location == "" {
		return nil, fmt.Errorf("the dataset does not say where %s is; give its path or URL with --repo, or to `build` as REPO",
			r.Settings.Repo)
	}
	// An address that only the dataset names may be a stranger's, so it gets no credentials.
	if !trust.Address(remoteAddress(location)) {
		task.Progress{Stage: "fetch"}.Send(out.progress)
		var err error
		if location, err = cache.PublicMirror(ctx, location); err != nil {
			return nil, fmt.Errorf("%w. %s", err, askedWithoutCredentials(r.Location, dir.path))
		}
	}
	path, scope, err := cache.Repository(ctx, location, out.progress)
	if err != nil {
		return nil, err
	}
	source.Path = path
	source.Scope = scope
	if err := dir.holdClone(ctx, path); err != nil {
		return nil, err
	}
	task.Progress{Stage: "mine"}.Send(out.progress)
	anonymous := false
	for _, address := range addressesOf(r) {
		if !anonymous && !trust.Address(address) {
			out.warnf("%s", askedWithoutCredentials(address, dir.path))
			anonymous = true
		}
	}
	return miner.Mine(ctx, miner.Options{
		Repo: path, Settings: r.Settings, IssueFiles: r.IssueFiles,
		Offline: offline, Anonymous: anonymous, Warn: out.warn, Progress: out.progress,
	})
}

type repoError struct {
	repo string
	err  error
}

// nothingMined is an [ErrNothingMined] with the words of its causes.
type nothingMined []repoError

func (n nothingMined) Error() string {
	if len(n) == 1 {
		return n[0].err.Error()
	}
	lines := []string{fmt.Sprintf("none of the %d repositories could be mined", len(n))}
	for _, failure := range n {
		lines = append(lines, fmt.Sprintf("  %s: %v", failure.repo, failure.err))
	}
	return strings.Join(lines, "\n")
}

func (n nothingMined) Unwrap() []error {
	causes := []error{ErrNothingMined}
	for _, failure := range n {
		causes = append(causes, failure.err)
	}
	return causes
}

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
