package seal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Check proves that dir, a checkout without patches, is sealed and is this
// snapshot. The repository is read by go-git, which shares no code with the
// git program and does not act on the repository's config.
func (s *Snapshot) Check(ctx context.Context, dir string) error {
	err := s.checkRepository(filepath.Join(dir, ".git"))
	if err == nil {
		err = s.checkWorkTree(ctx, dir)
	}
	if err != nil {
		return fmt.Errorf("checking the seal: %w", err)
	}
	return nil
}

func (s *Snapshot) checkRepository(gitDir string) error {
	packed, err := s.checkFiles(gitDir)
	if err != nil {
		return err
	}
	objectCache := cache.NewObjectLRU(8 * cache.MiByte)
	storage := filesystem.NewStorageWithOptions(osfs.New(gitDir), objectCache, filesystem.Options{KeepDescriptors: true})
	defer storage.Close()
	w := walker{read: func(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
		object, err := storage.EncodedObject(kind, id)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", kind, id, err)
		}
		reader, err := object.Reader()
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		return io.ReadAll(reader)
	}}
	nodes, err := w.list(s.record.Tree)
	if err != nil {
		return err
	}
	// The commit need not be read: its id already proves its tree, its message and that it has no parent.
	wanted := map[plumbing.Hash]bool{plumbing.NewHash(s.record.Commit): true}
	unseen(wanted, nodes)
	for id := range packed {
		if !wanted[id] {
			return fmt.Errorf("object %s is not part of the sealed commit", id)
		}
	}
	if len(packed) != len(wanted) {
		return errors.New("objects of the sealed commit are missing")
	}
	return checkIndex(storage, nodes)
}

// checkFiles allows nothing in gitDir but the files that Checkout writes, so
// that it need not know every place where git can keep history. It returns the
// objects in the pack.
func (s *Snapshot) checkFiles(gitDir string) (map[plumbing.Hash]bool, error) {
	if info, err := os.Lstat(gitDir); err != nil || !info.IsDir() {
		return nil, errors.New(".git is not a directory")
	}
	var files []string
	err := fs.WalkDir(os.DirFS(gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		files = append(files, name)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("in .git: %w", err)
	}
	at := slices.IndexFunc(files, func(name string) bool { return strings.HasSuffix(name, ".pack") })
	if at < 0 {
		return nil, errors.New(".git has no pack")
	}
	packed, index, err := parsePack(filepath.Join(gitDir, files[at]))
	if err != nil {
		return nil, fmt.Errorf("reading .git/%s: %w", files[at], err)
	}
	texts := map[string]string{
		"HEAD": headText, "config": configText, branchFile: s.record.Commit + "\n",
		strings.TrimSuffix(files[at], ".pack") + ".idx": index,
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if text, err := os.ReadFile(filepath.Join(gitDir, name)); err != nil || string(text) != texts[name] {
			return nil, fmt.Errorf(".git/%s is not that of the sealed repository", name)
		}
	}
	for _, name := range files {
		if texts[name] == "" && name != files[at] && name != "index" {
			return nil, fmt.Errorf(".git/%s is no part of a sealed repository", name)
		}
	}
	return packed, nil
}

// parsePack hashes every object in a pack, and returns their ids and the .idx file that the pack
// should have. The one on disk is not trusted, because it could hide an object.
func parsePack(path string) (ids map[plumbing.Hash]bool, index string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	observer := &packObserver{ids: map[plumbing.Hash]bool{}}
	parser, err := packfile.NewParser(packfile.NewScanner(file), observer)
	if err == nil {
		_, err = parser.Parse()
	}
	if err != nil {
		return nil, "", err
	}
	index, err = encodeIndex(&observer.Writer)
	return observer.ids, index, err
}

type packObserver struct {
	idxfile.Writer
	ids map[plumbing.Hash]bool
}

func (o *packObserver) OnInflatedObjectContent(id plumbing.Hash, offset int64, crc uint32, data []byte) error {
	o.ids[id] = true
	return o.Writer.OnInflatedObjectContent(id, offset, crc, data)
}

// checkIndex proves that nothing is staged.
func checkIndex(storage *filesystem.Storage, nodes []node) error {
	staged, err := storage.Index()
	if err != nil {
		return fmt.Errorf("reading .git/index: %w", err)
	}
	files := map[node]bool{}
	for _, n := range nodes {
		if n.mode != filemode.Dir {
			files[n] = true
		}
	}
	for _, entry := range staged.Entries {
		if !files[node{id: entry.Hash, mode: entry.Mode, path: entry.Name}] {
			return fmt.Errorf("a change to %q is staged", entry.Name)
		}
	}
	if len(staged.Entries) != len(files) {
		return errors.New("the removal of a file is staged")
	}
	return nil
}

// checkWorkTree compares dir with a fresh checkout. Blob ids would not do:
// attributes, submodules and Git LFS all make files differ from the tree's.
func (s *Snapshot) checkWorkTree(ctx context.Context, dir string) error {
	fresh, err := os.MkdirTemp("", "fixmine-check-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	if err := s.Checkout(ctx, fresh); err != nil {
		return err
	}
	want, err := describeWorkTree(fresh)
	if err != nil {
		return err
	}
	got, err := describeWorkTree(dir)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if want[name] == "" {
			return fmt.Errorf("%q is no part of the snapshot", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got[name] != want[name] {
			return fmt.Errorf("%q is changed or missing", name)
		}
	}
	return nil
}

// describeWorkTree gives, for each path but the top .git, a text that is equal
// for equal files.
func describeWorkTree(dir string) (map[string]string, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	return files, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		if name == ".git" {
			return filepath.SkipDir
		}
		files[name], err = describeFile(path, entry)
		return err
	})
}

func describeFile(path string, entry fs.DirEntry) (string, error) {
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return "link to " + target, err
	}
	if !entry.Type().IsRegular() {
		return entry.Type().String(), nil
	}
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%v %x", info.Mode()&0o100, hash.Sum(nil)), err
}
