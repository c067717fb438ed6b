package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// openSource returns the path of a repository on this machine, the user's or the mirror of a URL, and its part of the cache.
func openSource(ctx context.Context, location string, progress func(task.Progress)) (path, scope string, err error) {
	if git.IsURL(location) {
		task.Progress{Stage: "fetch"}.Send(progress)
		if location, err = mirror(ctx, location, "", git.Mirror); err != nil {
			return "", "", err
		}
	}
	repo, err := git.Open(ctx, location)
	if err != nil {
		return "", "", err
	}
	defer repo.Close()
	scope, err = cache.ScopeOf(repo.GitDir)
	return cmp.Or(repo.WorkTree, repo.GitDir), scope, err
}

var remoteShape = regexp.MustCompile(`^(?:(?:https?|ssh|git)://|\w[\w.-]*@\w[\w.-]*:)`)

// isRemote reports whether a URL may stand in a manifest: it names no local path, and no program to reach it with.
func isRemote(location string) bool { return remoteShape.MatchString(location) }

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

// mirror fetches a URL to the cache. Each kind of access has a copy of its own.
func mirror(ctx context.Context, url, access string, fetch func(ctx context.Context, url, path string) error) (string, error) {
	dir, err := cache.Open()
	if err != nil {
		return "", err
	}
	path := dir.Path("mirrors", cache.Key(access+git.WithoutCredentials(url)))
	turn, err := disk.Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer turn.Close()
	use, err := dir.Use(ctx, path, git.WithoutCredentials(url))
	if err != nil {
		return "", err
	}
	defer use.Close()
	if stamped, changed := cache.Unstamp(path); (!stamped || changed) && !git.Repair(ctx, path) && ctx.Err() == nil {
		if err := cache.Remove(path); err != nil {
			return "", err
		}
	}
	if err := fetch(ctx, url, path); err != nil {
		return "", err
	}
	return path, cache.Stamp(path)
}

// defaultDir is under the working directory, or beside the repository where that
// would be inside one: a repository is never written to.
func defaultDir(name string, repos []string) string {
	leaf := strings.ReplaceAll(name, "/", "__")
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	holder := func(parent string) int {
		return slices.IndexFunc(repos, func(path string) bool { return strings.HasPrefix(filepath.Join(here, parent)+"/", path+"/") })
	}
	inside := holder("datasets")
	if inside < 0 {
		return filepath.Join("datasets", leaf)
	}
	beside, _ := filepath.Rel(here, filepath.Dir(repos[inside]))
	if holder(filepath.Join(beside, "datasets")) < 0 {
		return filepath.Join(beside, "datasets", leaf)
	}
	return filepath.Join(beside, "fixmine-datasets", leaf) // The repository itself is called datasets.
}
