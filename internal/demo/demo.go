// Package demo writes the history of a small Go library, for trying fixmine out.
// It makes the repository only: what is mined from it, and each verdict, comes
// from the real pipeline.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/git"
)

const (
	// Name is the repository's OWNER/NAME.
	Name = "demo/invoice"
	// Since lies between the first commit and the second.
	Since = "2026-03-01"
)

//go:embed history/*.txtar
var history embed.FS

// Repository returns the path of the repository, which it writes into the cache
// the first time. Its commits have the same ids on every machine.
func Repository(ctx context.Context) (string, error) {
	names, err := fs.Glob(history, "history/*")
	if err != nil {
		return "", err
	}
	var steps []string
	for _, name := range names {
		text, err := history.ReadFile(name)
		if err != nil {
			return "", err
		}
		steps = append(steps, string(text))
	}
	dir, err := cache.Open()
	if err != nil {
		return "", err
	}
	path := dir.Path("demo", cache.Key(steps...))
	turn, err := disk.Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer turn.Close()
	if git.Repair(ctx, path+"/.git") || ctx.Err() != nil {
		return path, ctx.Err()
	}
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(path+".new")); err != nil {
		return "", err
	}
	if err := write(path+".new", steps); err != nil {
		return "", fmt.Errorf("writing the demo's repository: %w", err)
	}
	return path, os.Rename(path+".new", path)
}
