// Package export_test checks datasets and exports with the programs that read, scan and upload them.
package export_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantEqual(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// sample returns the options and the tasks that write the stored sample again, in the current format.
func sample(t *testing.T) (export.Options, []task.Task) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	d := open(t, "../../internal/dataset/testdata/format1")
	opts := export.Options{Dir: t.TempDir(), Settings: d.Manifest.Settings, Dropped: d.Manifest.Dropped, Donors: []string{d.Dir}}
	return opts, tasksOf(t, d)
}

func open(t *testing.T, dir string) *dataset.Dataset {
	t.Helper()
	d, err := dataset.Open(dir)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func tasksOf(t *testing.T, d *dataset.Dataset) []task.Task {
	t.Helper()
	var tasks []task.Task
	for row, err := range d.Tasks() {
		check(t, err)
		tasks = append(tasks, row)
	}
	return tasks
}

func write(t *testing.T, opts export.Options, tasks []task.Task) *dataset.Dataset {
	t.Helper()
	opts.Tasks = func(yield func(task.Task, error) bool) {
		for _, row := range tasks {
			if !yield(row, nil) {
				return
			}
		}
	}
	check(t, export.Write(t.Context(), opts))
	d := open(t, opts.Dir)
	check(t, errors.Join(d.CheckFiles()...))
	return d
}

func publishing(t *testing.T, master export.Options, tasks []task.Task) export.PublishOptions {
	return export.PublishOptions{Dir: write(t, master, tasks).Dir, To: filepath.Join(t.TempDir(), "shared"), NoScan: true}
}

func publish(t *testing.T, opts export.PublishOptions) *dataset.Dataset {
	t.Helper()
	_, err := export.Publish(t.Context(), opts)
	check(t, err)
	d := open(t, opts.To)
	check(t, errors.Join(d.CheckFiles()...))
	return d
}
