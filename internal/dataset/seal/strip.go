package seal

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/fixmine/fixmine/internal/git"
)

// Strip takes files out of a checkout that no sandbox has written to, and seals
// it again, so that git neither has them nor misses them.
func Strip(ctx context.Context, dir string, unwanted func(name string) bool) error {
	ix := index{gitDir: filepath.Join(dir, ".git"), workTree: dir}
	entries, err := ix.entries(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	gone := Files{}
	for _, entry := range entries {
		if unwanted(entry.Path) {
			gone[entry.Path] = git.Entry{}
			err = errors.Join(err, root.RemoveAll(entry.Path))
			for parent := path.Dir(entry.Path); parent != "." && root.Remove(parent) == nil; {
				parent = path.Dir(parent)
			}
		}
	}
	if err != nil || len(gone) == 0 {
		return err
	}
	if err := ix.set(ctx, gone); err != nil {
		return err
	}
	tree, err := ix.run(ctx, "", "write-tree")
	if err != nil {
		return err
	}
	id, commit := sealedCommit(plumbing.NewHash(strings.TrimSpace(tree)))
	if _, err := ix.run(ctx, string(commit), "hash-object", "-t", "commit", "-w", "--stdin"); err != nil {
		return err
	} else if err := writeFile(ix.gitDir, branchFile, id.String()+"\n"); err != nil {
		return err
	} else if _, err := ix.run(ctx, "", "repack", "-a", "-d", "-n", "-q", "--window=0"); err != nil {
		return err
	}
	return fixTimes(ix.gitDir)
}
