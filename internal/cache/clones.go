package cache

import (
	"cmp"
	"context"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// Repository returns the local path of the repository at location, and its scope in the cache.
// A URL is first fetched to a mirror in the cache, with the user's credentials. progress may be nil.
func Repository(ctx context.Context, location string, progress func(task.Progress)) (path, scope string, err error) {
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
	scope, err = ScopeOf(repo.GitDir)
	return cmp.Or(repo.WorkTree, repo.GitDir), scope, err
}

// PublicMirror fetches a URL without credentials, and returns the path of its mirror.
func PublicMirror(ctx context.Context, url string) (string, error) {
	return mirror(ctx, url, "public ", git.MirrorPublic)
}

// mirror keeps a copy for each kind of access, so that a public fetch never sees what credentials have fetched.
func mirror(ctx context.Context, url, access string, fetch func(ctx context.Context, url, path string) error) (string, error) {
	dir, err := Open()
	if err != nil {
		return "", err
	}
	path := dir.Path("mirrors", Key(access+git.WithoutCredentials(url)))
	lock, err := disk.Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	use, err := dir.Use(ctx, path, git.WithoutCredentials(url))
	if err != nil {
		return "", err
	}
	defer use.Close()
	stamped, changed := Unstamp(path)
	if (!stamped || changed) && !git.Repair(ctx, path) && ctx.Err() == nil {
		if err := Remove(path); err != nil {
			return "", err
		}
	}
	if err := fetch(ctx, url, path); err != nil {
		return "", err
	}
	return path, Stamp(path)
}
