package export_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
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
	_, opts := history(t)
	d := write(t, opts)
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
