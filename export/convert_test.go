package export_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// readers has, for each format, the way back from an export to its tasks.
var readers = map[string]func(t *testing.T, path string) []task.Task{
	"jsonl": func(t *testing.T, path string) []task.Task {
		text, err := os.ReadFile(path)
		check(t, err)
		tasks := []task.Task{}
		for line := range strings.Lines(string(text)) {
			var row task.Task
			check(t, json.Unmarshal([]byte(line), &row))
			tasks = append(tasks, row)
		}
		return tasks
	},
	"parquet": func(t *testing.T, path string) []task.Task {
		tasks := []task.Task{}
		for row, err := range dataset.ReadParquet(path) {
			check(t, err)
			tasks = append(tasks, row)
		}
		return tasks
	},
}

// TestFormats is the conformance suite that every format passes.
func TestFormats(t *testing.T) {
	_, opts := history(t)
	full, empty := write(t, opts), write(t, options{Options: export.Options{Dir: t.TempDir()}})
	// The refusal lists every format, so none can lack a reader unnoticed.
	_, err := export.Convert(t.Context(), export.ConvertOptions{Dir: full.Dir, Format: "csv", To: "x"})
	if !usage.Is(err) {
		t.Fatalf("got %v, want a usage error", err)
	}
	_, list, _ := strings.Cut(err.Error(), "one of ")
	formats := strings.Split(list, ", ")

	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			convert := func(ctx context.Context, d *dataset.Dataset, to string) (int, error) {
				return export.Convert(ctx, export.ConvertOptions{Dir: d.Dir, Format: format, To: to})
			}
			out := t.TempDir()
			to := filepath.Join(out, "new", "tasks")
			var results []map[string]string
			for _, d := range []*dataset.Dataset{full, empty, full} {
				count, err := convert(t.Context(), d, to)
				check(t, err)
				wantEqual(t, "count", d.Manifest.Counts.Tasks, count)
				wantEqual(t, "tasks", tasksOf(t, d), readers[format](t, to))
				results = append(results, contents(t, out))
			}
			wantEqual(t, "a second export", results[0], results[2])

			put(t, out, "predictions", `{"instance_id": "a", "model_patch": ""}`)
			put(t, out, "folder/file", "mine")
			put(t, out, "month", contents(t, full.Dir)["data/2026-03.parquet"])
			check(t, os.Symlink(filepath.Join(full.Dir, "data"), filepath.Join(out, "link")))
			taken := []string{"", full.Dir}
			for _, name := range []string{"predictions", "folder", "month", "link", "link/new"} {
				taken = append(taken, filepath.Join(out, name))
			}
			for _, name := range []string{"manifest.json", "README.md", "data/2026-03.parquet", "data/new", "snapshots/a/b", ".fixmine/x"} {
				taken = append(taken, filepath.Join(full.Dir, name))
			}
			for _, other := range formats {
				if other != format {
					taken = append(taken, filepath.Join(out, other))
					_, err := export.Convert(t.Context(), export.ConvertOptions{Dir: full.Dir, Format: other, To: filepath.Join(out, other)})
					check(t, err)
				}
			}
			before := contents(t, out)
			for _, path := range taken {
				if _, err := convert(t.Context(), full, path); !usage.Is(err) {
					t.Errorf("to %q: got %v, want a usage error", path, err)
				}
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := convert(ctx, full, to); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want context.Canceled", err)
			}
			wantEqual(t, "files", before, contents(t, out))
			check(t, errors.Join(full.CheckFiles()...))
		})
	}
}
