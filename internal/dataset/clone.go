package dataset

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/disk"
)

// Clone replaces the dataset in the directory to with that in from, or removes it if from has none.
// Files are hard-linked where possible. Clone is not atomic, so it writes the manifest last.
func Clone(from, to string) error {
	for _, name := range append([]string{manifestName, stagingDir, CardName}, contentDirs...) {
		if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
			return err
		}
	}
	if !Is(from) {
		return nil
	}
	d, err := Open(from)
	if err != nil {
		return err
	}
	defer d.Close()
	if d.Resaved() {
		return errors.Join(d.CheckFiles()...)
	}
	for name := range d.Manifest.Files {
		source, err := filepath.EvalSymlinks(d.path(name))
		if err != nil {
			return d.CheckFile(name)
		}
		if err := disk.LinkOrCopy(source, filepath.Join(to, name), name != CardName); err != nil {
			return err
		}
	}
	text, err := manifestText(d.path(manifestName))
	if err != nil {
		return err
	}
	return disk.WriteBytes(filepath.Join(to, manifestName), text)
}

// CloneEdits copies the files that people edit, such as statements and reviews, unless to has newer ones.
func CloneEdits(from, to string) error {
	for _, name := range editedNames {
		// A team may link these to a repository of its own, so the link's target is what gets copied.
		source := ThroughLinks(filepath.Join(from, name))
		if err := disk.LinkOrCopy(source, filepath.Join(to, name), false); err != nil {
			return err
		}
	}
	return nil
}

// SetRevision gives a copy the revision that its original would have.
func SetRevision(dir string, revision int) error {
	path := filepath.Join(dir, manifestName)
	m, err := readManifest(path)
	if err != nil {
		return err
	}
	m.Revision = revision
	text, err := EncodeJSON(m, indent)
	if err != nil {
		return err
	}
	return disk.WriteBytes(path, text)
}
