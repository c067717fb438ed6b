package seal

import (
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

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

const (
	// maxDeltaDepth bounds the work of reading one object, as git's default does.
	maxDeltaDepth = 50
	// maxDeltaSize bounds the memory that the search for a delta takes.
	maxDeltaSize = 32 << 20
)

// WritePack writes one git pack with the sealed commits, trees and submodules
// of the snapshots; their Git LFS files are the caller's to store. Each object
// is a delta against the one before it at its path, so snapshots that are
// close in history should be close in the list. The bytes depend on that list
// alone, and not on how its sources are packed.
func WritePack(ctx context.Context, w io.Writer, snapshots []*Snapshot) error {
	var objectDirs []string
	for _, s := range snapshots {
		objectDirs = append(objectDirs, s.objectDirs...)
	}
	source, err := openView(ctx, slices.Compact(slices.Sorted(slices.Values(objectDirs))))
	if err != nil {
		return err
	}
	defer source.close()

	seen := map[plumbing.Hash]bool{}
	commits := map[plumbing.Hash][]byte{}
	count := 0
	added := make([][]node, len(snapshots))
	for i, s := range snapshots {
		nodes, err := s.list(source.read)
		if err != nil {
			return s.withRemedy(err)
		}
		id, data := sealedCommit(nodes[0].id)
		commits[id] = data
		added[i] = slices.Clone(unseen(seen, nodes))
		count += len(added[i])
	}
	pack, err := newEncoder(w, len(commits)+count, zlib.DefaultCompression)
	if err != nil {
		return err
	}
	ids := slices.Collect(maps.Keys(commits))
	plumbing.HashesSort(ids)
	for _, id := range ids {
		if err := pack.whole(id, plumbing.CommitObject, commits[id]); err != nil {
			return err
		}
	}
	d := deltas{pack: pack, read: source.read, latest: map[string]version{}}
	for i, s := range snapshots {
		for _, n := range added[i] {
			if err := d.add(n); err != nil {
				return s.withRemedy(err)
			}
		}
	}
	_, err = pack.finish()
	return err
}

// list returns the nodes of the snapshot's tree, then those of its submodules,
// under a prefix that keeps their paths apart from the tree's.
func (s *Snapshot) list(read readFunc) ([]node, error) {
	w := walker{read: read}
	nodes, err := w.list(s.record.Tree)
	for _, tree := range slices.Sorted(maps.Values(s.record.Submodules)) {
		if err == nil {
			nodes, err = w.descend(nodes, rootNode(tree, "/"))
		}
	}
	return nodes, err
}

// deltas adds objects to a pack, each as a delta where that saves enough.
type deltas struct {
	pack   *encoder
	read   readFunc
	latest map[string]version
}

// version is an object in the pack, at the end of a chain of depth deltas.
type version struct {
	node
	depth int
}

func (d deltas) add(n node) error {
	data, err := readNode(d.read, n)
	if err != nil {
		return err
	}
	base, found := d.latest[n.path]
	if len(data) > maxDeltaSize {
		return d.pack.whole(n.id, n.kind(), data)
	}
	if found && base.kind() == n.kind() && base.depth < maxDeltaDepth {
		baseData, err := readNode(d.read, base.node)
		if err != nil {
			return err
		}
		if delta := packfile.DiffDelta(baseData, data); len(delta) < len(data)*3/4 && len(data) > 64 {
			d.latest[n.path] = version{n, base.depth + 1}
			return d.pack.delta(n.id, base.id, delta)
		}
	}
	d.latest[n.path] = version{node: n}
	return d.pack.whole(n.id, n.kind(), data)
}
