package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/disk"
)

const (
	// maxText bounds the text files that are read whole: the card, each index, and a manifest that is not sound.
	maxText = 192 << 20
	// maxImage bounds a file that is read whole.
	maxImage = 64 << 20
)

// CheckFiles returns an error for each file that is missing or does not have
// its hash, and for each file in the dataset's directories that the manifest does not list.
func (d *Dataset) CheckFiles() []error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(d.Manifest.Files)) {
		if err := d.CheckFile(name); err != nil {
			errs = append(errs, err)
		}
	}
	for _, dir := range []string{dataDir, snapshotDir, imageDir, subsetDir} {
		// The walk returns what the function does, which is never an error.
		_ = fs.WalkDir(os.DirFS(d.Dir), dir, func(name string, entry fs.DirEntry, err error) error {
			switch _, listed := d.Manifest.Files[name]; {
			case errors.Is(err, fs.ErrNotExist):
			case err != nil:
				errs = append(errs, fmt.Errorf("looking through %s: %w", d.Dir, err))
			case !listed && !entry.IsDir() && entry.Name() != finderLitter:
				errs = append(errs, fmt.Errorf("%s is not listed in the manifest; move it out of the dataset", filepath.Join(d.Dir, name)))
			}
			return nil
		})
	}
	return errs
}

// CheckFile holds the file with that name against the manifest.
func (d *Dataset) CheckFile(name string) error {
	path := d.path(name)
	want, listed := d.Manifest.Files[name]
	if !listed {
		return damaged(d.path(manifestName), "it does not list "+name)
	}
	switch got, err := hashFile(path); {
	case got != want && d.replaced():
		return fmt.Errorf("%s was updated while this command was reading it; run the command again", d.Dir)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing; restore it from a copy of the dataset, or build the dataset again", path)
	case err != nil:
		return err
	case got != want && isPointer(path):
		return fmt.Errorf("%s is a Git LFS pointer in the place of the file; run `git lfs pull` in %s", path, d.Dir)
	case got != want && savedBy(path) != "":
		return fmt.Errorf("%s has been saved again, by %q; if that is meant, `fixmine export %s` makes its tasks the dataset's", path, savedBy(path), d.Dir)
	case got != want:
		return damaged(path, "its SHA-256 is not the manifest's")
	}
	return nil
}

// ReadFile returns a file that the manifest lists, having checked it.
func (d *Dataset) ReadFile(name string) ([]byte, error) {
	if info, err := os.Stat(d.path(name)); err == nil && info.Size() > maxImage {
		return nil, damaged(d.path(name), &disk.TooLargeError{Limit: maxImage})
	}
	if err := d.CheckFile(name); err != nil {
		return nil, err
	}
	return os.ReadFile(d.path(name))
}

// hashFile returns the SHA-256 of a file. Text is hashed as fixmine wrote it,
// whatever line ends and encoding it has been given since. Links are followed,
// because Hugging Face's download cache is made of them.
func hashFile(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", damaged(path, "it is not a regular file")
	}
	if ext := filepath.Ext(path); ext == ".md" || ext == ".json" {
		return hashText(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return hashOf(file)
}

func hashText(path string) (string, error) {
	text, err := disk.OpenText(path, maxText)
	if err != nil {
		return "", err
	}
	defer text.Close()
	sum, err := hashOf(text)
	if err != nil {
		return "", damaged(path, err)
	}
	return sum, nil
}

func hashOf(contents io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, contents)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// isPointer recognises what cloning a published dataset without Git LFS leaves.
func isPointer(path string) bool { return startsWith(path, "version https://git-lfs.") }

func startsWith(path, start string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, int64(len(start))))
	return string(head) == start
}
