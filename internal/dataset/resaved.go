package dataset

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fixmine/fixmine/task"
)

// savedBy names the program that wrote a Parquet file, unless that is fixmine or the file is none.
func savedBy(path string) (program string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		_ = withParquet(path, func(file *parquet.File) error {
			if by := file.Metadata().CreatedBy; !strings.HasPrefix(by, generator+" ") {
				program = cmp.Or(by, "another program")
			}
			return nil
		})
	}
	return program
}

// resaved lists the Parquet files in the folder if another program has saved the tasks
// again: in the place of a listed file, or under a new name with a listed file gone.
func (d *Dataset) resaved() []string {
	names, _ := fs.Glob(os.DirFS(d.Dir), dataDir+"/*.parquet") // The pattern is well formed.
	lacks := slices.ContainsFunc(d.Manifest.DataFiles(), func(name string) bool { return !exists(d.path(name)) })
	if !slices.ContainsFunc(names, func(name string) bool { return (lacks || d.Manifest.Files[name] != "") && savedBy(d.path(name)) != "" }) {
		return nil
	}
	return names
}

// readResaved holds all tasks in memory, since they may have been put in any order.
func (d *Dataset) readResaved(names []string) (all []task.Task, err error) {
	for _, name := range names {
		if path := d.path(name); savedBy(path) == "" && d.Manifest.Files[name] != "" {
			if err := d.CheckFile(name); err != nil {
				return nil, err
			}
		}
		rows, err := readForeign(d.path(name))
		if err = cmp.Or(err, withParquet(d.path(name), hasColumns)); err != nil {
			return nil, fmt.Errorf("reading %s: %w", d.path(name), err)
		}
		all = append(all, rows...)
	}
	seen := map[string]bool{}
	for _, t := range all {
		if seen[t.InstanceID] {
			return nil, fmt.Errorf("%s has the task %q twice in %s; keep one", d.Dir, t.InstanceID, dataDir)
		}
		seen[t.InstanceID] = true
	}
	slices.SortFunc(all, task.Compare)
	return all, nil
}

func hasColumns(file *parquet.File) error {
	for _, column := range columns {
		if !slices.ContainsFunc(file.Schema().Fields(), func(field parquet.Field) bool { return field.Name() == column.Name }) {
			return fmt.Errorf("it lacks the column %s; save it with all of them", column.Name)
		}
	}
	return nil
}
