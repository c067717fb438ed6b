package seal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/git"
)

// Pack is a file that [WritePack] wrote, opened for reading.
type Pack struct {
	path string
	view *view
}

// OpenPack opens the pack at path. The caller closes it. The pack's index is
// made here, by hashing each object, so that an untrusted file cannot give an
// object a false id.
func OpenPack(ctx context.Context, path string) (*Pack, error) {
	v, err := openView(ctx, nil)
	if err != nil {
		return nil, err
	}
	link := filepath.Join(packDir, "pack-0.pack")
	if err = linkTo(path, filepath.Join(v.dir, link)); err == nil {
		_, err = git.Output(ctx, v.dir, nil, "index-pack", link)
	}
	if err != nil {
		v.close()
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return &Pack{path: path, view: v}, nil
}

// linkTo prefers a hard link, which stays the same file when an export replaces path.
func linkTo(path, link string) error {
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err == nil && os.Link(target, link) != nil {
		err = os.Symlink(target, link)
	}
	return err
}

// Snapshot returns a snapshot in the pack, which can be used until the pack is
// closed. largeFile gives the path of the Git LFS file with a SHA-256 hash.
func (p *Pack) Snapshot(record Record, largeFile func(sum string) string) (*Snapshot, error) {
	if err := record.validate(); err != nil {
		return nil, err
	}
	s := &Snapshot{
		record:     record,
		objectDirs: []string{filepath.Join(p.view.dir, "objects")},
		largeFiles: map[string]string{},
		explain: func(err error) error {
			return fmt.Errorf("%w: %s is incomplete; get a new copy of the dataset", err, p.path)
		},
	}
	for _, sum := range record.LargeFiles {
		s.largeFiles[sum] = largeFile(sum)
	}
	return s, nil
}

// Close removes the pack's index.
func (p *Pack) Close() error {
	return os.RemoveAll(p.view.dir)
}
