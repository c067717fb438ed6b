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

// markerName is the file by which an earlier export is recognised.
const markerName = ".fixmine-export.json"

type marker struct {
	Format string `json:"format"`
	// Digest covers every other file.
	Digest string `json:"digest"`
}

// directory is an export that is being written. As with [bufio.Writer], its first error
// is kept, and later writes do nothing.
type directory struct {
	path string
	err  error
}

func (d *directory) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *directory) write(name, text string) { d.writeMode(name, text, 0o644) }

// writeMode refuses a name that is taken, as when two ids differ only in case and the file system ignores that.
func (d *directory) writeMode(name, text string, mode fs.FileMode) {
	path := filepath.Join(d.path, name)
	d.fail(os.MkdirAll(filepath.Dir(path), 0o755))
	if d.err != nil {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	d.fail(err)
}

// link gives an earlier file a second name, in a directory that exists. It copies where there are no hard links.
func (d *directory) link(earlier, name string, mode fs.FileMode) {
	if d.err != nil || os.Link(filepath.Join(d.path, earlier), filepath.Join(d.path, name)) == nil {
		return
	}
	data, err := os.ReadFile(filepath.Join(d.path, earlier))
	d.fail(err)
	d.writeMode(name, string(data), mode)
}

// replaceDirectory fills a new directory beside path, and then puts it in path's place.
func replaceDirectory(path, format string, fill func(*directory) error) error {
	work := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
	out := &directory{path: filepath.Join(work, "new")}
	old := filepath.Join(work, "old")
	if err := os.MkdirAll(out.path, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := fill(out); err != nil {
		return err
	}
	sum, err := digest(out.path)
	out.fail(err)
	out.write(markerName, asJSON(marker{Format: format, Digest: sum}, "")+"\n")
	if out.err != nil {
		return out.err
	}
	if err := os.Rename(path, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(out.path, path); err != nil {
		_ = os.Rename(old, path) // This fails if there was no earlier export.
		return err
	}
	return nil
}

func (imageFormat) Wrote(opts Options) bool {
	if info, err := os.Lstat(opts.To); err != nil || !info.IsDir() {
		return false
	}
	if entries, err := os.ReadDir(opts.To); err == nil && len(entries) == 0 {
		return true
	}
	var found marker
	text, err := os.ReadFile(filepath.Join(opts.To, markerName))
	if err != nil || json.Unmarshal(text, &found) != nil {
		return false
	}
	sum, err := digest(opts.To)
	return err == nil && found == marker{Format: opts.Format, Digest: sum}
}

// digest hashes the files below dir. Of the copies of fixmine it takes only the size: they are many and large.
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
		fmt.Fprintf(hash, "%q %d\n", name, info.Size())
		if entry.Name() == programName || !info.Mode().IsRegular() {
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
