package seal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/fixmine/fixmine/internal/git"
)

// view is a throwaway repository that borrows the objects of others, as git's alternates. No object
// is ever written through it, because git would then update the time of the other repository's copy.
type view struct {
	ctx context.Context
	dir string
	// objects is a git process, which the first read starts.
	objects *git.Objects
}

func openView(ctx context.Context, objectDirs []string) (*view, error) {
	dir, err := os.MkdirTemp("", "fixmine-seal-")
	if err != nil {
		return nil, err
	}
	v := &view{ctx: ctx, dir: dir}
	if err := errors.Join(initRepository(dir), v.borrow(objectDirs)); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

// borrow sets the directories in which objects are looked for.
func (v *view) borrow(objectDirs []string) error {
	v.stopReading()
	return writeFile(v.dir, "objects/info/alternates", strings.Join(objectDirs, "\n")+"\n")
}

func (v *view) read(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	if v.objects == nil {
		objects, err := (&git.Repo{View: v.dir}).Objects(v.ctx)
		if err != nil {
			return nil, err
		}
		v.objects = objects
	}
	found, data, err := v.objects.Read(id.String())
	switch {
	case v.ctx.Err() != nil:
		return nil, v.ctx.Err()
	case err != nil:
		return nil, err
	case found != kind.String():
		return nil, fmt.Errorf("object %s is a %s where a %s is expected", id, found, kind)
	}
	return data, nil
}

// treeOf returns the id of the tree of a commit.
func (v *view) treeOf(commit string) (string, error) {
	out, err := git.Output(v.ctx, v.dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{tree}")
	return strings.TrimSpace(string(out)), err
}

// index loads tree into an index for workTree. It replaces the one that an
// earlier call gave.
func (v *view) index(tree, workTree string) (index, error) {
	ix := index{gitDir: v.dir, workTree: workTree}
	return ix, ix.load(v.ctx, tree)
}

// external returns the submodules and the Git LFS pointers in a tree.
func (v *view) external(tree string) (submodules []git.Entry, pointers []pointer, err error) {
	ix, err := v.index(tree, v.dir)
	if err != nil {
		return nil, nil, err
	}
	submodules, large, err := ix.external(v.ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range large {
		data, err := v.read(plumbing.BlobObject, plumbing.NewHash(file.ID))
		if err != nil {
			return nil, nil, err
		}
		if p, ok := parsePointer(data); ok {
			p.path = file.Path
			pointers = append(pointers, p)
		}
	}
	return submodules, pointers, nil
}

func (v *view) stopReading() {
	if v.objects != nil {
		_ = v.objects.Close() // Each read has reported its own errors.
		v.objects = nil
	}
}

func (v *view) close() {
	v.stopReading()
	_ = os.RemoveAll(v.dir)
}

// writeFile writes a file below dir, making its directories.
func writeFile(dir, name, text string) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}
