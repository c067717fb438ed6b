package dataset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"syscall"

	"github.com/fixmine/fixmine/task"
)

// hold locks a dataset's directory, so that no one opens the dataset while its files
// are being replaced. Both are brief. A file system without locks goes without.
func hold(dir string, how int) (release func()) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(folder.Fd()), how)
	return func() { _ = folder.Close() }
}

// pin opens the Parquet files, so that their rows stay those of the manifest
// whatever replaces them. One that does not open is reported when it is read.
func (d *Dataset) pin() {
	d.pinned = map[string]*os.File{}
	for _, name := range d.Manifest.DataFiles() {
		if info, err := os.Stat(d.path(name)); err == nil && info.Mode().IsRegular() {
			if file, err := os.Open(d.path(name)); err == nil {
				d.pinned[name] = file
			}
		}
	}
}

func (d *Dataset) rows(name string) (iter.Seq2[task.Task, error], error) {
	if file := d.pinned[name]; file != nil {
		hash := sha256.New()
		if _, err := io.Copy(hash, io.NewSectionReader(file, 0, math.MaxInt64)); err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == d.Manifest.Files[name] {
			return readRows(file), nil
		}
	}
	return ReadParquet(d.path(name)), d.CheckFile(name)
}

// replaced reports whether the directory now holds another revision.
func (d *Dataset) replaced() bool {
	now, err := Open(d.Dir)
	if err != nil {
		return false
	}
	defer now.Close()
	return now.Manifest.Revision != d.Manifest.Revision
}
