package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
)

// Update replaces a dataset's files as one step. New files wait in a staging
// directory. Writing the manifest there commits them: from then on [Open] reads
// the new dataset, and the next update finishes what a crash left undone.
// The caller keeps two updates of one directory from running at once.
type Update struct {
	// Old is the dataset as it was, and has no files if there was none.
	Old   *Dataset
	files map[string]string
}

// bystanders may be in a directory before its dataset is: it may be kept in git, for one.
var bystanders = []string{stateDir, stagingDir, StatementDir, ReviewFile, AllowFile, finderLitter, ".git", ".gitattributes"}

// CheckWritable refuses a directory that holds anything but a dataset or fixmine's
// state, and one that lies among another dataset's files or git's.
func CheckWritable(dir string) error {
	if place := reservedPlace(dir); place != "" && place != stateDir { // Shards are kept in the state.
		return usage.Errorf("cannot write a dataset to %s: that place belongs to another; give a new or empty folder", dir)
	}
	if err := checkOutsideGit(dir); err != nil {
		return err
	}
	if ThroughLinks(Resolve(dir)) != ThroughLinks(Resolve(filepath.Clean(dir))) {
		return usage.Errorf("cannot write a dataset to %s: with \"..\" after a link, it names two folders; give its real path", dir)
	}
	dir = filepath.Clean(dir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || Is(dir) {
		return nil
	} else if err != nil {
		return usage.Errorf("cannot write a dataset to %s: %w; give a new or empty folder", dir, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains(bystanders, name) {
			return usage.Errorf("cannot write a dataset to %s: it holds %q and is no fixmine dataset; give a new or empty folder", dir, name)
		}
	}
	return nil
}

// Private names something in a directory that only a master copy should have, or nothing.
func Private(dir string) string {
	names, _ := fs.Glob(os.DirFS(dir), stateDir+"/*") // The pattern is well formed.
	for _, name := range append(names, StatementDir, ReviewFile, AllowFile) {
		if name != stateDir+"/lock" && name != stateDir+"/.gitignore" && exists(filepath.Join(dir, name)) {
			return name
		}
	}
	return ""
}

// Begin starts an update of the dataset in dir, or its making. The caller closes it.
func Begin(dir string) (*Update, error) {
	if err := CheckWritable(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if err := settle(dir); err != nil {
		return nil, err
	}
	old := &Dataset{Dir: dir}
	if Is(dir) {
		var err error
		if old, err = Open(dir); err != nil {
			return nil, err
		}
	}
	return &Update{Old: old, files: map[string]string{}}, nil
}

// Keep carries a file of the old dataset over, and reports whether it could:
// a missing or damaged one has to be put again.
func (u *Update) Keep(name string) bool {
	if u.files[name] == "" && u.Old.CheckFile(name) == nil {
		u.files[name] = u.Old.Manifest.Files[name]
	}
	return u.files[name] != ""
}

// Copy adds a file of another dataset, or of the old one.
func (u *Update) Copy(from *Dataset, name string) error {
	if sum := from.Manifest.Files[name]; sum != "" && (u.files[name] == sum || u.Old.Manifest.Files[name] == sum && u.Keep(name)) {
		return nil
	} else if err := from.CheckFile(name); err != nil {
		return err
	}
	return u.Put(name, func(w io.Writer) error {
		file, err := os.Open(from.path(name))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	})
}

// Put adds a file. Where the same is in place already, that one stays untouched.
func (u *Update) Put(name string, fill func(io.Writer) error) error {
	if !listable(name) {
		return fmt.Errorf("%q is no place for a file of a dataset", name)
	}
	staged := filepath.Join(u.Old.Dir, stagingDir, name)
	if err := disk.Write(staged, fill); err != nil {
		return err
	}
	sum, err := hashFile(staged)
	if err != nil {
		return err
	}
	u.files[name] = sum
	if present, _ := hashFile(u.Old.path(name)); present == sum {
		return os.Remove(staged)
	}
	return nil
}

// PutIndex adds the index of a shelf.
func (u *Update) PutIndex(shelf Shelf, entries []Entry) error {
	return u.Put(shelf.IndexName(), func(w io.Writer) error {
		text, err := encodeJSON(Index{Format: Format, Snapshots: entries})
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}

// Commit makes the files that were kept or put the whole of the dataset. Of m,
// it uses all but the format, the revision and the files.
func (u *Update) Commit(m Manifest) error {
	m.Generator = generator
	m.Format = Format
	m.Revision = u.Old.Manifest.Revision
	m.Files = u.files
	before, err := encodeJSON(u.Old.Manifest)
	if err != nil {
		return err
	}
	text, err := encodeJSON(m)
	if err == nil && !bytes.Equal(before, text) {
		m.Revision++
		text, err = encodeJSON(m)
	}
	if err != nil {
		return err
	}
	if err := disk.WriteBytes(filepath.Join(u.Old.Dir, stagingDir, manifestName), text); err != nil {
		return err
	}
	resaved := u.Old.resaved()
	err = settle(u.Old.Dir)
	for _, name := range resaved { // Their tasks were the old dataset's.
		if err == nil && u.files[name] == "" && u.Old.Manifest.Files[name] == "" {
			err = os.Remove(filepath.Join(u.Old.Dir, name))
		}
	}
	return err
}

// Close throws away what was not committed.
func (u *Update) Close() error {
	err := u.Old.Close()
	if staging := filepath.Join(u.Old.Dir, stagingDir); !exists(filepath.Join(staging, manifestName)) {
		err = errors.Join(err, os.RemoveAll(staging))
	}
	return err
}
