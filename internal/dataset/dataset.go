// Package dataset is the stored form of a dataset: its directory, manifest,
// Parquet files and snapshots. It reads a dataset, and replaces its files as
// one step; what goes into them is the export stage's to decide.
//
// A dataset may come from a stranger. Each file is held against the manifest's
// hash before it is used, and no name in it leads outside its directory.
package dataset

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/fixmine/fixmine/task"
)

// Dataset is an open dataset. It is safe for concurrent use.
type Dataset struct {
	Dir      string
	Manifest Manifest
	// staged is set when an update was committed but its files are not all in place.
	staged bool
	pinned map[string]*os.File

	mu      sync.Mutex
	shelves map[Shelf]*openShelf
}

// Open reads the manifest of the dataset in dir. The caller closes the dataset.
func Open(dir string) (*Dataset, error) {
	defer hold(dir, syscall.LOCK_SH)()
	d := &Dataset{Dir: dir, staged: true, shelves: map[Shelf]*openShelf{}}
	var err error
	if d.Manifest, err = readManifest(filepath.Join(dir, stagingDir, manifestName)); errors.Is(err, errNoManifest) {
		d.staged = false
		d.Manifest, err = readManifest(filepath.Join(dir, manifestName))
	}
	if errors.Is(err, errNoManifest) {
		return nil, fmt.Errorf("no dataset at %s: %s", dir, whyNoDataset(dir))
	} else if err != nil {
		return nil, err
	}
	d.pin()
	return d, nil
}

func whyNoDataset(dir string) string {
	const remedy = "give the folder that `fixmine build` wrote"
	switch {
	case !exists(dir):
		return "there is no such folder; " + remedy
	case exists(filepath.Join(dir, manifestName)):
		return "its " + manifestName + " is another tool's, or is damaged; " + remedy
	case exists(filepath.Join(dir, stateDir)):
		return "nothing is exported there yet; finish the build, or run `fixmine export` on it"
	default:
		return "it has no " + manifestName + "; " + remedy
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Is reports whether dir has a fixmine manifest, even one that [Open] refuses.
func Is(dir string) bool {
	return isManifest(filepath.Join(dir, manifestName)) || isManifest(filepath.Join(dir, stagingDir, manifestName))
}

// path returns where the file with that name is.
func (d *Dataset) path(name string) string {
	if staged := filepath.Join(d.Dir, stagingDir, name); d.staged && exists(staged) {
		return staged
	}
	return filepath.Join(d.Dir, name)
}

// Tasks streams the tasks by landing time and then id. No list column is nil.
// An error ends the sequence.
func (d *Dataset) Tasks() iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		if names := d.resaved(); names != nil {
			if err := d.eachResaved(names, yield); err != nil {
				yield(task.Task{}, err)
			}
			return
		}
		for _, name := range d.Manifest.DataFiles() {
			rows, err := d.rows(name)
			if err != nil {
				yield(task.Task{}, err)
				return
			}
			for t, err := range rows {
				if !yield(t, err) || err != nil {
					return
				}
			}
		}
	}
}

// Resaved reports whether another program has saved the tasks again.
func (d *Dataset) Resaved() bool { return d.resaved() != nil }

// CheckAnswers refuses a publication that lacks them.
func (d *Dataset) CheckAnswers() error {
	if d.Manifest.Withholds() {
		return fmt.Errorf("%s was published with its answers withheld; use the master copy that it was made from", d.Dir)
	}
	return nil
}

// Alias is a task's id where answers are withheld. An id tells where to look the fix up, and this takes the fix to work out.
func Alias(t task.Task) string {
	return fmt.Sprintf("%s-x%.6x", t.InstanceID[:max(0, strings.LastIndex(t.InstanceID, "-"))], sha256.Sum256([]byte(t.InstanceID+t.FixCommit+t.Patch)))
}

// NamesOf lists what a user can type for a change: its id, the part of that after
// the last dash, or at least seven digits of its fix's commit.
func NamesOf(instanceID, fix string) []string {
	names := []string{instanceID}
	if suffix := instanceID[strings.LastIndex(instanceID, "-")+1:]; suffix != instanceID && (len(suffix) < 7 || !strings.HasPrefix(fix, suffix)) {
		names = append(names, suffix)
	}
	for digits := 7; digits <= len(fix); digits++ {
		names = append(names, fix[:digits])
	}
	return names
}

// Close ends the use of the dataset's files.
func (d *Dataset) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var errs []error
	for _, shelf := range d.shelves {
		errs = append(errs, shelf.close())
	}
	for _, file := range d.pinned {
		errs = append(errs, file.Close())
	}
	clear(d.pinned)
	clear(d.shelves)
	return errors.Join(errs...)
}
