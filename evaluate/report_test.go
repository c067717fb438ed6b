package evaluate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/task"
)

func TestVerdicts(t *testing.T) {
	t.Parallel()
	dir := shellDataset(t, 8)
	gold := options(dir, "gold", "")
	gold.Agent.Preset, gold.Cutoff = "gold", "2026-04"
	for _, opts := range []evaluate.RunOptions{gold, options(dir, "idle", "echo '[x](y) | <b>'"), options(dir, "peeks", "git fetch; "+solve)} {
		must(t, evaluate.Run(t.Context(), opts))
	}
	report, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: dir})
	must(t, err)
	var got []string
	for _, run := range report.Runs {
		got = append(got, fmt.Sprintf("%s %.2f %.2f %.2f, clean %.2f", run.Name, run.CILow, run.PassAt1, run.CIHigh, run.CleanPassAt1))
	}
	for _, c := range report.Comparisons {
		got = append(got, fmt.Sprint(c.A, " ", c.Verdict, " ", c.B, ", clean ", c.Clean, ", ", len(c.HarnessDifferences), " ", c.TasksNeeded > 8))
	}
	for _, g := range report.Runs[0].Groups {
		if g.By != "month" {
			got = append(got, fmt.Sprint(g.By, " ", g.Value, " ", g.Tasks))
		}
	}
	if diff := cmp.Diff([]string{
		"gold 0.63 1.00 1.00, clean 1.00", "idle 0.00 0.00 0.37, clean 0.00", "peeks 0.63 1.00 1.00, clean 0.00",
		"gold better idle, clean false, 2 false",
		"gold cannot_tell peeks, clean false, 2 true", "gold better peeks, clean true, 2 false",
		"idle worse peeks, clean false, 1 false", "idle cannot_tell peeks, clean true, 1 true",
		"cutoff after 6", "cutoff before 2", "repo acme/widget 8", "kind fix 8", "language other 8", "statement_source commit 8",
	}, got); diff != "" {
		t.Error(diff)
	}
	if text := report.Markdown(); !strings.Contains(text, `echo '\[x\](y) \| \<b\>'`) || !strings.Contains(text, "- gold is better than idle: +100 points") {
		t.Error(text)
	}
}

// The sample is a run in format 1. It must go on opening.
func TestStoredFormat(t *testing.T) {
	t.Parallel()
	dir := copyOf(t, "../internal/dataset/testdata/format1")
	must(t, os.CopyFS(filepath.Join(dir, ".fixmine/runs/old"), os.DirFS("testdata/run-format1")))
	opts := options(dir, "old", "")
	got := summary(t, opts)
	if got.PassAt1 != 1 || got.CleanPassAt1 != 0 || got.Cost == nil || *got.Cost != 2 || got.Cutoff == "" || got.Findings[task.FindingModelSwap]+got.Findings[task.FindingWebTool] != 2 || got.Missing != 0 {
		t.Errorf("%+v", got)
	}
	must(t, os.WriteFile(filepath.Join(dir, ".fixmine/runs/old/run.json"), []byte(`{"format":2,"harness":7}`), 0o644))
	if _, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: dir}); err == nil || !strings.Contains(err.Error(), "upgrade fixmine") {
		t.Errorf("a later format: %v", err)
	}
}
