package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"
)

// settle puts a committed update in place, or throws away one that was not
// committed. It can be interrupted at any point and run again.
func settle(dir string) error {
	// Through a root, a link in an untrusted dataset cannot lead outside it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unlock := lockDir(dir, syscall.LOCK_EX)
	defer unlock()
	next, err := readManifest(filepath.Join(dir, stagingDir, manifestName))
	if err == nil {
		err = install(root, next)
	}
	if err != nil && !errors.Is(err, errNoManifest) {
		return fmt.Errorf("updating the dataset in %s: %w", dir, err)
	}
	return root.RemoveAll(stagingDir)
}

// install moves the staged files into place, removes those that are no longer listed, and moves the manifest last.
func install(root *os.Root, next Manifest) error {
	old, err := readManifest(filepath.Join(root.Name(), manifestName))
	if err != nil && !errors.Is(err, errNoManifest) {
		return err
	}
	changed := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(next.Files)) {
		staged := path.Join(stagingDir, name)
		if _, err := root.Lstat(staged); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		if err := root.Rename(staged, name); err != nil {
			return err
		}
		changed[path.Dir(name)] = true
	}
	// The files must be on the disk before a manifest that lists them is.
	for dir := range changed {
		if err := syncDir(root, dir); err != nil {
			return err
		}
	}
	for name := range old.Files {
		if _, listed := next.Files[name]; !listed {
			if err := remove(root, name); err != nil {
				return err
			}
		}
	}
	if reflect.DeepEqual(old, next) {
		return nil
	}
	if err := root.Rename(path.Join(stagingDir, manifestName), manifestName); err != nil {
		return err
	}
	return syncDir(root, ".")
}

// remove removes a file, and the directories that it leaves empty.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && info.IsDir() {
			_ = root.Remove(dir) // It fails, rightly, on a directory that is not empty.
		}
	}
	return nil
}

func syncDir(root *os.Root, name string) error {
	dir, err := root.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
