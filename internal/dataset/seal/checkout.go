package seal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
)

// maxNesting stops the recursion when a record makes a submodule contain itself.
const maxNesting = 16

// Checkout writes the sealed repository and its work tree to dest, which is
// missing or empty, and is left so on failure.
//
// Patches are applied in order, with no fuzz, to the index and the work tree;
// HEAD stays the sealed commit. Empty patches are skipped. The error for a
// patch that does not apply wraps [ErrPatch].
func (s *Snapshot) Checkout(ctx context.Context, dest string, patches ...string) error {
	dest, err := filepath.Abs(dest)
	if err != nil {
		return err
	}
	undo, err := claim(dest)
	if err != nil {
		return err
	}
	err = s.withRepository(ctx, dest, patches, func(c *checkout, ix index) error {
		if err := c.writeFiles(ctx, ix, 0); err != nil {
			return err
		}
		return fixTimes(ix.gitDir)
	})
	if err != nil {
		undo()
	}
	return err
}

// Tree returns the id of the tree that the patches give, applied as
// [Snapshot.Checkout] applies them.
func (s *Snapshot) Tree(ctx context.Context, patches ...string) (string, error) {
	var tree string
	err := s.Draft(ctx, func(d *Draft) error {
		err := d.ix.applyAll(ctx, patches)
		if err == nil {
			tree, err = d.Tree()
		}
		return err
	})
	return tree, err
}

// claim makes sure that dest is an empty directory. undo puts it back as it was.
func claim(dest string) (undo func(), err error) {
	entries, err := os.ReadDir(dest)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return func() { _ = os.RemoveAll(dest) }, os.MkdirAll(dest, 0o777)
	case err != nil:
		return nil, fmt.Errorf("cannot check out into %s: %w; give a new or empty directory", dest, err)
	case len(entries) > 0:
		return nil, fmt.Errorf("cannot check out into %s: it is not empty; give a new or empty directory", dest)
	}
	return func() {
		entries, _ := os.ReadDir(dest)
		for _, entry := range entries {
			_ = os.RemoveAll(filepath.Join(dest, entry.Name()))
		}
	}, nil
}

// checkout is the state of one call of Checkout.
type checkout struct {
	*Snapshot
	source *view
	walker walker
}

// withRepository writes dest/.git, with the patches in its index, and calls use.
func (s *Snapshot) withRepository(ctx context.Context, dest string, patches []string, use func(*checkout, index) error) error {
	source, err := openView(ctx, s.objectDirs)
	if err != nil {
		return err
	}
	defer source.close()
	c := &checkout{Snapshot: s, source: source, walker: walker{read: source.read}}
	ix := index{gitDir: filepath.Join(dest, ".git"), workTree: dest}
	nodes, err := c.walker.list(s.record.Tree)
	if err == nil {
		err = writeRepository(ix.gitDir, nodes, source.read)
	}
	if err == nil {
		err = ix.load(ctx, s.record.Tree)
	}
	if err != nil {
		return fmt.Errorf("writing the sealed repository: %w", s.withRemedy(err))
	}
	if err := ix.applyAll(ctx, patches); err != nil {
		return err
	}
	return use(c, ix)
}

func (s *Snapshot) withRemedy(err error) error {
	if errors.Is(err, git.ErrMissing) {
		return s.explain(err)
	}
	return err
}

// writeFiles writes the files of ix to its work tree, and then their Git LFS and submodule contents.
func (c *checkout) writeFiles(ctx context.Context, ix index, depth int) error {
	if _, err := ix.run(ctx, "", "checkout-index", "--all", "--force", "--index"); err != nil {
		return err
	}
	submodules, large, err := ix.external(ctx)
	if err != nil {
		return err
	}
	if err := c.replacePointers(ctx, ix, large); err != nil {
		return err
	}
	for _, submodule := range submodules {
		if err := c.writeSubmodule(ctx, ix.workTree, submodule, depth+1); err != nil {
			return fmt.Errorf("submodule %q: %w", submodule.Path, err)
		}
	}
	return nil
}

// writeSubmodule writes plain files with no .git among them. To git that is
// a submodule which is not initialised, and so unchanged.
func (c *checkout) writeSubmodule(ctx context.Context, parent string, submodule git.Entry, depth int) error {
	tree, stored := c.record.Submodules[submodule.ID]
	if !stored {
		return nil
	}
	if depth > maxNesting {
		return fmt.Errorf("submodules are nested more than %d deep", maxNesting)
	}
	if _, err := c.walker.list(tree); err != nil {
		return err
	}
	dir, err := withoutLinks(parent, submodule.Path)
	if err != nil {
		return err
	}
	ix, err := c.source.index(tree, dir)
	if err != nil {
		return err
	}
	return c.writeFiles(ctx, ix, depth)
}

// withoutLinks joins dir and name, and fails if a symbolic link is on the way.
// Where the file system ignores case, a link "A" can take the place of a directory "a".
func withoutLinks(dir, name string) (string, error) {
	for part := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, part)
		info, err := os.Lstat(dir)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return "", fmt.Errorf("a symbolic link is in the way of %q", name)
		}
	}
	return dir, nil
}
