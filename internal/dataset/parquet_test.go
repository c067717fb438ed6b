package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/task"
)

func TestSchemaHasTheColumnsOfATask(t *testing.T) {
	var want [][]string
	for _, column := range Columns() {
		if want = append(want, []string{column.Name}); column.List {
			want[len(want)-1] = []string{column.Name, "list", "element"}
		}
	}
	if d := cmp.Diff(want, parquet.SchemaOf(row{}).Columns()); d != "" {
		t.Error(d)
	}
}

// roundTrip writes tasks to path, and returns how they differ when read back.
func roundTrip(t testing.TB, path string, tasks []task.Task) string {
	var file bytes.Buffer
	_, err := WriteParquet(&file, RoleMonth, func(yield func(task.Task, error) bool) {
		_ = slices.ContainsFunc(tasks, func(t task.Task) bool { return !yield(t, nil) })
	})
	check(t, err)
	check(t, os.WriteFile(path, file.Bytes(), 0o644))
	var want, got []task.Task
	for _, written := range tasks {
		want = append(want, row(written).task())
	}
	for read, err := range ReadParquet(path) {
		check(t, err)
		got = append(got, read)
	}
	return cmp.Diff(want, got)
}

func TestAnyTaskSurvivesParquet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.parquet")
	rapid.Check(t, func(r *rapid.T) {
		if d := roundTrip(t, path, rapid.SliceOfN(rapid.Make[task.Task](), 0, 5).Draw(r, "tasks")); d != "" {
			r.Fatal(d)
		}
	})
}

func TestLargeTasksSpanRowGroups(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.parquet")
	tasks := make([]task.Task, 5)
	for i := range tasks {
		tasks[i].Patch = strings.Repeat(fmt.Sprint(i), rowGroupSize/3)
		tasks[i].PassToPass = slices.Repeat([]string{fmt.Sprint("example.com/module::Test", i)}, 20_000)
	}
	if roundTrip(t, path, tasks) != "" {
		t.Error("the tasks changed")
	}
	check(t, withParquet(path, func(file *parquet.File) error {
		if groups := len(file.RowGroups()); groups != 2 {
			t.Errorf("got %d row groups, want 2", groups)
		}
		return nil
	}))
}

func TestParquetOfAnotherVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.parquet")
	for version, want := range map[string]string{"2": "reads version 2", "": "no format version"} {
		check(t, parquet.WriteFile(path, []row{{}}, parquet.KeyValueMetadata(formatKey, version)))
		for _, err := range ReadParquet(path) {
			wantError(t, err, want)
		}
	}
}
