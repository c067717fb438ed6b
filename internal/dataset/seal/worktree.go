package seal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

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
