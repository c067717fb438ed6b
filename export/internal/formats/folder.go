package formats

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// markerName is the file by which an export is known again.
const markerName = ".fixmine-export.json"

type marker struct {
	Format string `json:"format"`
	// Digest covers every other file.
	Digest string `json:"digest"`
}

// directory is an export that is being written.
type folder struct{ dir string }

// create refuses a name that is taken, as where a file system ignores case.
func (f *folder) create(name string, mode fs.FileMode) (*os.File, error) {
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (f *folder) write(name, text string) error { return f.writeBytes(name, []byte(text), 0o644) }

func (f *folder) writeBytes(name string, data []byte, mode fs.FileMode) error {
	file, err := f.create(name, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// repeat gives an earlier file a second name, in a directory that exists. Only without hard links does it take room.
func (f *folder) repeat(earlier, name string, mode fs.FileMode) error {
	if os.Link(filepath.Join(f.dir, earlier), filepath.Join(f.dir, name)) == nil {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(f.dir, earlier))
	return errors.Join(err, f.writeBytes(name, data, mode))
}

// replace fills a new directory beside path, and then puts it in path's place.
func replace(path, format string, fill func(*folder) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	work := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
	out := &folder{filepath.Join(work, "new")}
	old := filepath.Join(work, "old")
	if err := os.MkdirAll(out.dir, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(out); err != nil {
		return err
	}
	sum, err := digest(out.dir)
	text, _ := json.Marshal(marker{format, sum}) // It has only text.
	if err = errors.Join(err, out.write(markerName, string(text)+"\n")); err != nil {
		return err
	}
	if err := os.Rename(path, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(out.dir, path); err != nil {
		_ = os.Rename(old, path) // There may have been none.
		return err
	}
	return nil
}

// Wrote reports whether path is an empty directory, or an export in that format that nobody has changed or added to.
func Wrote(format, path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	} else if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 {
		return true
	}
	var found marker
	if text, err := os.ReadFile(filepath.Join(path, markerName)); err != nil || json.Unmarshal(text, &found) != nil {
		return false
	}
	sum, err := digest(path)
	return err == nil && found == marker{format, sum}
}

// digest takes the program's copies by their size alone: they are many and large.
func digest(dir string) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == markerName {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if fmt.Fprintf(hash, "%q %d\n", name, info.Size()); entry.Name() == programName || !info.Mode().IsRegular() {
			return nil
		}
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(hash, file)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
