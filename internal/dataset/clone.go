package dataset

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/disk"
)

// Clone makes the directory to hold the dataset of from, or none if that has none. The
// files are hard links where they can be. It is not one step: the manifest comes last.
func Clone(from, to string) (err error) {
	for _, name := range []string{manifestName, stagingDir, CardName, dataDir, snapshotDir, imageDir, subsetDir} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(to, name)))
	}
	if err != nil || !Is(from) {
		return err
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
		} else if err := disk.LinkOrCopy(source, filepath.Join(to, name), name != CardName); err != nil {
			return err
		}
	}
	text, err := manifestText(d.path(manifestName))
	if err != nil {
		return err
	}
	return disk.WriteBytes(filepath.Join(to, manifestName), text)
}

// CloneEdits copies people's statements and decisions, where they are newer than those in to.
func CloneEdits(from, to string) error {
	for _, name := range []string{StatementDir, ReviewFile, AllowFile} {
		// They are read through a link, as to a team's own repository, and so they are copied through it.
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
	if m.Revision = revision; err != nil {
		return err
	}
	text, err := encodeJSON(m)
	if err != nil {
		return err
	}
	return disk.WriteBytes(path, text)
}
