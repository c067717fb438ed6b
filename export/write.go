// Package export writes validated tasks as a dataset, a dataset in other
// formats, and the part of a dataset that may be shared.
//
// The same tasks give the same bytes, however the source repository is packed.
// No file holds the time of the run or a local path.
package export

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Options says what [Write] writes, and where.
type Options struct {
	// Dir is the dataset's directory. It is missing, empty or a dataset already.
	Dir      string
	Settings task.Settings
	// Tasks are all that the dataset is to hold, in the order of [task.Compare].
	// They are read once, and only one is in memory at a time. Nil is none.
	Tasks iter.Seq2[task.Task, error]
	// Dropped may be in any order.
	Dropped []task.Dropped
	// Donors are other datasets' directories. They give the snapshots and images that Dir lacks.
	Donors []string
	// Repos gives the path of each local source repository by its name, and Images
	// holds ImageAssets. Both are only read, and only for what no dataset has.
	Repos  map[string]string
	Images fs.FS
	// Restore makes it an error if a Parquet file of Dir's dataset would not come out as its manifest lists it.
	// So tasks that are made again, in the place of a damaged file, are known to be the same.
	Restore bool
	// Warn, if set, is told once of each kind of contents that a repository lacks.
	Warn func(string)
}

// Write seals the base of each task and writes the dataset: its card, its
// manifest, a Parquet file a month, and the snapshots. The stored tasks have
// their SealedCommit set. No task at all is a valid dataset.
//
// An existing dataset is replaced as one step. Its unchanged files are left
// untouched, and its revision goes up only if its content changes. Two calls
// must not write to one directory at once.
func Write(ctx context.Context, opts Options) error {
	return (&writer{Options: opts}).write(ctx)
}

// writer is the state of one writing of a dataset.
type writer struct {
	Options
	// published, if set, makes the dataset a publication.
	published *dataset.Published
	update    *dataset.Update
	sealer    *sealer
	card      card
	// sums are the SHA-256 of the Parquet files that have been written.
	sums map[string]string
}

func (w *writer) write(ctx context.Context) (err error) {
	if w.Dir == "" {
		return usage.Errorf("no folder is given for the dataset")
	} else if w.update, err = dataset.Begin(w.Dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.update.Close()) }()
	if w.update.Old.Manifest.Published != nil && w.published == nil && w.Warn != nil {
		w.Warn(w.Dir + " was a publication, and is a master copy from here on; `fixmine publish` makes one of it, with splits and a canary")
	}
	w.sealer = newSealer(w.update, w.Options, w.withholds())
	defer w.sealer.close()
	if err := w.sealer.addDonors(w.Donors); err != nil {
		return err
	}
	w.sums = map[string]string{}
	if w.Tasks != nil {
		if err := w.putMonths(ctx); err != nil {
			return err
		} else if err := w.putSubsets(ctx); err != nil {
			return err
		}
	}
	for _, name := range w.update.Old.Manifest.DataFiles() {
		if w.Restore && w.sums[name] != w.update.Old.Manifest.Files[name] {
			return fmt.Errorf("%s would hold other tasks", name)
		}
	}
	dropped := prepareDropped(w.Dropped)
	w.card.Manifest = dataset.Manifest{Settings: w.Settings, Counts: dataset.Count(w.card.tasks, dropped), Dropped: dropped, Published: w.published}
	if w.withholds() {
		w.card.Dropped = []task.Dropped{}
	}
	if err := w.update.Put(dataset.CardName, w.card.write); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return w.update.Commit(w.card.Manifest)
}

func (w *writer) withholds() bool { return w.published != nil && w.published.AnswersWithheld }

// putMonths writes each month's Parquet file, and then its snapshots.
func (w *writer) putMonths(ctx context.Context) error {
	next, stop := iter.Pull2(inOrder(until(ctx, w.Tasks)))
	defer stop()
	t, err, more := next()
	monthOf := func(t task.Task) string { month, _ := dataset.Month(t); return month } // inOrder has checked it.
	for more && err == nil {
		month := monthOf(t)
		rows := func(yield func(task.Task, error) bool) {
			for ; more && (err != nil || monthOf(t) == month); t, err, more = next() {
				if err == nil {
					t, err = w.add(ctx, t)
				}
				if !yield(t, err) {
					return
				}
			}
		}
		failed := w.putRows(dataset.DataName(month), rows)
		if failed != nil && err != nil {
			return err // A task's own error is clearer without the name of the file.
		}
		if failed != nil {
			return failed
		}
		w.card.Months = append(w.card.Months, month)
		err = w.sealer.putShelves(ctx)
	}
	return err
}

func (w *writer) putRows(name string, rows iter.Seq2[task.Task, error]) error {
	return w.update.Put(name, func(file io.Writer) error {
		hash := sha256.New()
		_, err := dataset.WriteParquet(io.MultiWriter(file, hash), dataset.RoleMonth, rows)
		w.sums[name] = hex.EncodeToString(hash.Sum(nil))
		return err
	})
}

// add stores what a task refers to, and returns its row.
func (w *writer) add(ctx context.Context, t task.Task) (_ task.Task, err error) {
	if t.SealedCommit, err = w.sealer.add(ctx, t); err == nil {
		err = w.putImages(t)
	}
	w.card.count(t)
	return w.row(t), err
}

func (w *writer) row(t task.Task) task.Task {
	if w.withholds() {
		return withoutAnswer(t)
	}
	return t
}

// putSubsets gives a publication a file for each subset. Its tasks come from a
// dataset, so they are sealed already and can be read again.
func (w *writer) putSubsets(ctx context.Context) error {
	for _, subset := range task.Subsets() {
		if w.published == nil || w.card.inSubset[subset] == 0 {
			continue
		}
		if err := w.putRows(dataset.SubsetName(subset), func(yield func(task.Task, error) bool) {
			for t, err := range until(ctx, w.Tasks) {
				if (err != nil || t.In(subset)) && !yield(w.row(t), err) {
					return
				}
			}
		}); err != nil {
			return err
		}
		w.card.Subsets = append(w.card.Subsets, subset)
	}
	return nil
}
