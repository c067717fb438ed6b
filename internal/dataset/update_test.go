package dataset

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// stage begins an update that drops April, changes the card and adds a file.
func stage(t *testing.T, dir string) *Update {
	u, err := Begin(dir)
	check(t, err)
	for name := range u.Old.Manifest.Files {
		if name != april {
			u.Keep(name)
		}
	}
	check(t, errors.Join(u.Put(CardName, text("new")), u.Put("snapshots/new/file", text("new"))))
	return u
}

func TestUpdateCutOffBeforeItsCommit(t *testing.T) {
	dir := sample(t)
	stage(t, dir)
	verify(t, dir)
	_, err := Begin(dir)
	check(t, err)
	if exists(filepath.Join(dir, stagingDir)) {
		t.Error("the next update kept the staged files")
	}

	first := t.TempDir()
	stage(t, first)
	check(t, CheckWritable(first))
	if Is(first) {
		t.Error("a first update that was cut off made a dataset")
	}
}

func TestUpdateCutOffAfterItsCommit(t *testing.T) {
	dir := sample(t)
	u := stage(t, dir)
	// A file in the place of a directory stops the update after the card has moved.
	edit(t, dir, "snapshots/new", become("in the way"))
	wantError(t, u.Commit(u.Old.Manifest), "updating the dataset")
	check(t, errors.Join(u.Close(), os.Remove(filepath.Join(dir, "snapshots/new"))))

	halfway := open(t, dir)
	tasks, err := readTasks(halfway)
	check(t, errors.Join(err, halfway.CheckFile(CardName), halfway.CheckFile("snapshots/new/file")))
	if len(tasks) != 2 || halfway.Manifest.Revision != 2 {
		t.Errorf("a reader got %d tasks at revision %d, want the new dataset", len(tasks), halfway.Manifest.Revision)
	}

	u = stage(t, dir)
	check(t, errors.Join(u.Commit(u.Old.Manifest), u.Close()))
	d := open(t, dir)
	check(t, errors.Join(d.CheckFiles()...))
	if d.Manifest.Revision != 2 || exists(filepath.Join(dir, stagingDir)) {
		t.Errorf("got revision %d, or staged files; want what an unbroken update gives", d.Manifest.Revision)
	}
}

func TestLinksAreReadButNotWrittenThrough(t *testing.T) {
	dir := sample(t)
	outside := filepath.Join(t.TempDir(), "data")
	check(t, errors.Join(os.Rename(filepath.Join(dir, dataDir), outside), os.Symlink(outside, filepath.Join(dir, dataDir))))
	verify(t, dir)
	u := stage(t, dir)
	wantError(t, u.Commit(u.Old.Manifest), "escapes")
	if !exists(filepath.Join(outside, filepath.Base(april))) {
		t.Error("a file outside the dataset was removed")
	}
}

func TestAReaderKeepsTheRowsThatItOpened(t *testing.T) {
	dir := sample(t)
	reader := open(t, dir)
	u := stage(t, dir)
	check(t, errors.Join(u.Commit(u.Old.Manifest), u.Close()))
	tasks, err := readTasks(reader)
	check(t, err)
	if len(tasks) != reader.Manifest.Counts.Tasks || exists(filepath.Join(dir, april)) {
		t.Errorf("the reader got %d of its %d tasks", len(tasks), reader.Manifest.Counts.Tasks)
	}
	wantError(t, reader.CheckFile(CardName), "was updated while")
}
