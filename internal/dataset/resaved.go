package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// savedBy names the program that wrote a Parquet file, unless that is fixmine or the file is none.
func savedBy(path string) (program string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		_ = withParquet(path, func(file *parquet.File) error {
			if !isOwn(file) {
				program = cmp.Or(file.Metadata().CreatedBy, "another program")
			}
			return nil
		})
	}
	return program
}

// resaved lists the Parquet files in the directory if another program has saved the tasks
// again: in the place of a listed file, or under a new name with a listed file gone.
func (d *Dataset) resaved() []string {
	names, _ := fs.Glob(os.DirFS(d.Dir), dataDir+"/*.parquet") // The pattern is well formed.
	lacks := slices.ContainsFunc(d.Manifest.DataFiles(), func(name string) bool { return !exists(d.path(name)) })
	if !slices.ContainsFunc(names, func(name string) bool { return (lacks || d.Manifest.Files[name] != "") && savedBy(d.path(name)) != "" }) {
		return nil
	}
	return names
}

// eachResaved puts the tasks in order first, since they may have been saved in any.
func (d *Dataset) eachResaved(names []string, yield func(task.Task, error) bool) error {
	spool, err := NewSpool(func(add func(task.Task, error) bool) {
		for _, name := range names {
			err := d.readResaved(name, add)
			if err != nil && !errors.Is(err, errStopped) {
				add(task.Task{}, usage.Errorf("reading %s: %w", d.path(name), err))
			}
			if err != nil {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	defer spool.Close()
	seen := map[string]bool{}
	for _, head := range spool.Heads {
		if seen[head.InstanceID] {
			return fmt.Errorf("%s has the task %q twice in %s; keep one", d.Dir, head.InstanceID, dataDir)
		}
		seen[head.InstanceID] = true
	}
	slices.SortFunc(spool.Heads, func(a, b Head) int {
		return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
	})
	for _, head := range spool.Heads {
		t, err := spool.Task(head)
		if err != nil || !yield(t, nil) {
			return err
		}
	}
	return nil
}

func (d *Dataset) readResaved(name string, add func(task.Task, error) bool) error {
	path := d.path(name)
	if savedBy(path) == "" && d.Manifest.Files[name] != "" {
		if err := d.CheckFile(name); err != nil {
			return err
		}
	}
	if err := withParquet(path, hasColumns); err != nil {
		return err
	}
	return eachForeign(path, func(t task.Task) error {
		if !add(t, nil) {
			return errStopped
		}
		return nil
	})
}

func hasColumns(file *parquet.File) error {
	for _, column := range columns {
		if !slices.ContainsFunc(file.Schema().Fields(), func(field parquet.Field) bool { return field.Name() == column.Name }) {
			return fmt.Errorf("it lacks the column %s; save it with all of them", column.Name)
		}
	}
	return nil
}
