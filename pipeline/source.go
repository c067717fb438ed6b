package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/lock"
	"github.com/fixmine/fixmine/task"
)

// source is a repository on this machine: the user's, or the mirror of a URL.
type source struct {
	path, scope string
	// newest is a clause on the date of the newest commit, for an empty window.
	newest string
}

func openSource(ctx context.Context, location string, progress func(task.Progress)) (*source, error) {
	if git.IsURL(location) {
		task.Progress{Stage: "fetch"}.Send(progress)
		var err error
		if location, err = mirror(ctx, location); err != nil {
			return nil, err
		}
	}
	repo, err := git.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	src := &source{path: cmp.Or(repo.WorkTree, repo.GitDir)}
	if date, err := repo.Output(ctx, nil, "log", "-1", "--format=%cs", "HEAD"); err == nil {
		src.newest = " (the newest commit is from " + strings.TrimSpace(string(date)) + ")"
	}
	src.scope, err = cache.ScopeOf(repo.GitDir)
	return src, err
}

func mirror(ctx context.Context, url string) (string, error) {
	dir, err := cache.Open()
	if err != nil {
		return "", err
	}
	path := dir.Path("mirrors", cache.Key(git.WithoutCredentials(url)))
	turn, err := lock.Wait(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer turn.Close()
	use, err := dir.Use(ctx, path, git.WithoutCredentials(url))
	if err != nil {
		return "", err
	}
	defer use.Close()
	if stamped, changed := cache.Unstamp(path); (!stamped || changed) && !git.Mend(ctx, path) && ctx.Err() == nil {
		if err := cache.Remove(path); err != nil {
			return "", err
		}
	}
	if err := git.Mirror(ctx, url, path); err != nil {
		return "", err
	}
	return path, cache.Stamp(path)
}

// defaultDir is under the working folder, or beside the repository where that
// would be inside it: the repository is never written to.
func (s *source) defaultDir(name string) string {
	leaf := strings.ReplaceAll(name, "/", "__")
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	beside, _ := filepath.Rel(here, filepath.Dir(s.path))
	for _, parent := range []string{"datasets", filepath.Join(beside, "datasets")} {
		if !strings.HasPrefix(filepath.Join(here, parent)+"/", s.path+"/") {
			return filepath.Join(parent, leaf)
		}
	}
	return filepath.Join(beside, "fixmine-datasets", leaf) // The repository itself is called datasets.
}
