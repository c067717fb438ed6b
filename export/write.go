// Package export writes validated tasks as a dataset, and a dataset in other
// formats.
//
// The same tasks give the same bytes, in any order and however the source
// repository is packed. No file holds the time of the run or a local path.
package export

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// Options says what [Write] writes, and where.
type Options struct {
	// Dir is the dataset's folder. It is missing, empty or a dataset already.
	Dir string
	// Repo is the path of the local source repository. It is only read, and
	// only for snapshots that the dataset does not hold yet.
	Repo     string
	Settings task.Settings
	// Tasks and Dropped are all that the dataset is to hold, in any order.
	Tasks   []task.Task
	Dropped []task.Dropped
	// Images holds the tasks' ImageAssets that the dataset does not hold yet.
	Images fs.FS
	// Warn, if set, is told once of each kind of contents that Repo lacks.
	Warn func(string)
}

// Write seals the base of each task and writes the dataset: its card, its
// manifest, a Parquet file a month, and the snapshots. The stored tasks have
// their SealedCommit set; opts.Tasks is not changed. No task at all is a valid
// dataset.
//
// An existing dataset is replaced as one step. Its unchanged files are left
// untouched, and its revision goes up only if its content changes. Two calls
// must not write to one folder at once.
func Write(ctx context.Context, opts Options) (err error) {
	if opts.Dir == "" {
		return usage.Errorf("no folder is given for the dataset")
	}
	tasks, err := prepareTasks(opts.Tasks)
	if err != nil {
		return err
	}
	update, err := dataset.Begin(opts.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, update.Close()) }()
	if err := putSnapshots(ctx, update, tasks, opts); err != nil {
		return err
	}
	if err := putImages(update, tasks, opts.Images); err != nil {
		return err
	}
	dataFiles, err := putMonths(ctx, update, tasks)
	if err != nil {
		return err
	}
	dropped := prepareDropped(opts.Dropped)
	manifest := dataset.Manifest{Settings: opts.Settings, Counts: dataset.Count(len(tasks), dropped), Dropped: dropped}
	if err := update.Put(dataset.CardName, newCard(manifest, tasks, dataFiles).write); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return update.Commit(manifest)
}

// putMonths writes the Parquet files, and returns their names.
func putMonths(ctx context.Context, update *dataset.Update, tasks []task.Task) ([]string, error) {
	months, err := groupBy(tasks, dataset.Month)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, month := range slices.Sorted(maps.Keys(months)) {
		rows := func(yield func(task.Task, error) bool) {
			for _, t := range months[month] {
				if !yield(*t, ctx.Err()) {
					return
				}
			}
		}
		name := dataset.DataName(month)
		if err := update.Put(name, func(w io.Writer) error {
			_, err := dataset.WriteParquet(w, dataset.RoleMonth, rows)
			return err
		}); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// groupBy keeps the order of tasks within each group.
func groupBy[K comparable](tasks []task.Task, keyOf func(task.Task) (K, error)) (map[K][]*task.Task, error) {
	groups := map[K][]*task.Task{}
	for i := range tasks {
		key, err := keyOf(tasks[i])
		if err != nil {
			return nil, err
		}
		groups[key] = append(groups[key], &tasks[i])
	}
	return groups, nil
}
