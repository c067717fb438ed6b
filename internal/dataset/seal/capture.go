package seal

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/fixmine/fixmine/internal/git"
)

// Capture makes the snapshot of the commit base. It also records the submodule
// and Git LFS contents that the tree of fix needs, so that a patched checkout
// is whole. Contents are read from the user's repository when they are needed.
func Capture(ctx context.Context, repo *git.Repo, base, fix string) (*Snapshot, error) {
	c := &capture{repo: repo, gitDirs: []string{repo.GitDir}, submodules: map[string]string{}, largeFiles: map[string]string{}}
	var err error
	if c.view, err = openView(ctx, c.objectDirs()); err != nil {
		return nil, err
	}
	defer c.view.close()
	var trees []string
	for _, rev := range slices.Compact([]string{base, fix}) {
		commit, err := repo.Resolve(ctx, rev)
		if err != nil {
			return nil, fmt.Errorf("sealing %.12s: %w; fetch that commit", base, err)
		}
		tree, err := c.view.treeOf(commit)
		if err == nil {
			err = c.gather(ctx, tree, "")
		}
		if err != nil {
			return nil, fmt.Errorf("sealing %.12s: %w", base, repo.Explain(err))
		}
		trees = append(trees, tree)
	}
	commit, _ := sealedCommit(plumbing.NewHash(trees[0]))
	record := Record{Commit: commit.String(), Tree: trees[0]}
	record.LacksSubmodules = dropUnfound(c.submodules)
	record.LacksLargeFiles = dropUnfound(c.largeFiles)
	record.Submodules = c.submodules
	record.LargeFiles = slices.Sorted(maps.Keys(c.largeFiles))
	return &Snapshot{record: record, objectDirs: c.objectDirs(), largeFiles: c.largeFiles, explain: repo.Explain}, nil
}

// capture is the state of one call of Capture.
type capture struct {
	repo *git.Repo
	view *view
	// gitDirs are the git directories of the repository and of its submodules.
	gitDirs []string
	// submodules and largeFiles are as in Record and Snapshot, with an empty
	// value for what was looked for and not found.
	submodules, largeFiles map[string]string
}

func dropUnfound(found map[string]string) (dropped bool) {
	before := len(found)
	maps.DeleteFunc(found, func(_, value string) bool { return value == "" })
	return len(found) < before
}

func (c *capture) objectDirs() []string {
	dirs := make([]string, len(c.gitDirs))
	for i, dir := range c.gitDirs {
		dirs[i] = filepath.Join(dir, "objects")
	}
	return dirs
}

// gather finds the contents that tree points to. prefix is the tree's place in
// the user's work tree.
func (c *capture) gather(ctx context.Context, tree, prefix string) error {
	// git would load a tree of any size.
	if _, err := (&walker{read: c.view.read}).list(tree); err != nil {
		return err
	}
	ix, err := c.view.index(tree, c.view.dir)
	if err != nil {
		return err
	}
	submodules, large, err := ix.external(ctx)
	if err != nil {
		return err
	}
	for _, file := range large {
		data, err := c.view.read(plumbing.BlobObject, plumbing.NewHash(file.ID))
		if err != nil {
			return err
		}
		if p, ok := parsePointer(data); ok && c.largeFiles[p.sum] == "" {
			c.largeFiles[p.sum] = c.findLargeFile(p, path.Join(prefix, file.Path))
		}
	}
	for _, submodule := range submodules {
		if err := c.gatherSubmodule(ctx, submodule.ID, path.Join(prefix, submodule.Path)); err != nil {
			return err
		}
	}
	return nil
}

func (c *capture) gatherSubmodule(ctx context.Context, commit, place string) error {
	if c.submodules[commit] != "" {
		return nil
	}
	// A commit's id says what it holds, so any submodule that has it will do,
	// whatever it was called or wherever it stood at the time.
	for _, dir := range submoduleGitDirs(c.repo, place) {
		if !slices.Contains(c.gitDirs, dir) {
			c.gitDirs = append(c.gitDirs, dir)
		}
	}
	if err := c.view.borrow(c.objectDirs()); err != nil {
		return err
	}
	tree, err := c.view.treeOf(commit)
	if c.submodules[commit] = tree; err != nil {
		return ctx.Err()
	}
	return c.gather(ctx, tree, place)
}

// findLargeFile returns the path of the contents that p points to, or "".
func (c *capture) findLargeFile(p pointer, place string) string {
	for _, dir := range c.gitDirs {
		if stored := filepath.Join(dir, "lfs", "objects", p.sum[:2], p.sum[2:4], p.sum); p.fits(stored) {
			return stored
		}
	}
	// The work tree may hold another version, so only its hash can tell.
	smudged := filepath.Join(c.repo.WorkTree, place)
	if c.repo.WorkTree != "" && p.fits(smudged) && copyVerified(io.Discard, smudged, p.sum) == nil {
		return smudged
	}
	return ""
}
