package export_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/task"
)

func python(t *testing.T, args ...string) []byte {
	program := testutil.NeedProgram(t, "python3")
	if exec.CommandContext(t.Context(), program, "-c", "import importlib.util as u; assert all(map(u.find_spec, ['pyarrow', 'duckdb', 'datasets']))").Run() != nil {
		testutil.Lacks(t, "the Python modules pyarrow, duckdb and datasets")
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(cmd.Environ(), "HF_HOME="+t.TempDir(), "HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr.String())
	}
	return out
}

func TestOtherReadersAgree(t *testing.T) {
	testutil.Slow(t)
	opts, tasks := sample(t)
	d := write(t, opts, tasks)
	single := filepath.Join(t.TempDir(), "tasks.parquet")
	_, err := export.Convert(t.Context(), export.ConvertOptions{Dir: d.Dir, Format: "parquet", To: single})
	check(t, err)
	out := python(t, "testdata/read_dataset.py", d.Dir, single)
	var results map[string]struct {
		Columns []dataset.Column
		Rows    []task.Task
	}
	check(t, json.Unmarshal(out, &results))
	for _, reader := range []string{"pyarrow", "pyarrow, one file", "duckdb", "datasets"} {
		wantEqual(t, reader+": columns", dataset.Columns(), results[reader].Columns)
		wantEqual(t, reader+": rows", tasksOf(t, d), results[reader].Rows)
	}
}

func TestDatasetsLoadsEachSplitAndSavesOneThatOpens(t *testing.T) {
	testutil.Slow(t)
	master, tasks := sample(t)
	opts := publishing(t, master, tasks)
	d := publish(t, opts)
	want := tasksOf(t, d)
	copies := t.TempDir()
	var splits map[string][]string
	check(t, json.Unmarshal(python(t, "testdata/filter_dataset.py", opts.To, copies), &splits))
	const one, two, three = "acme__ruler-1", "acme__ruler-2", "acme__ruler-3"
	wantEqual(t, "splits", map[string][]string{"test": {one, two, three}, "2026_03": {one, two}, "2026_04": {three}, "lite": {one, two}}, splits)

	for _, name := range []string{"pyarrow", "datasets"} {
		resaved, err := dataset.Open(filepath.Join(copies, name))
		check(t, err)
		defer resaved.Close()
		wantEqual(t, name, []task.Task{want[0], want[2]}, tasksOf(t, resaved))
		_, err = resaved.Snapshot(t.Context(), want[2])
		check(t, err)
		if len(resaved.CheckFiles()) == 0 {
			t.Errorf("%s: a check of the files does not notice", name)
		}
		adopted := write(t, export.Options{Dir: resaved.Dir}, tasksOf(t, resaved))
		wantEqual(t, "files", slices.Sorted(maps.Keys(write(t, master, tasks).Manifest.Files)), slices.Sorted(maps.Keys(adopted.Manifest.Files)))
	}
}
