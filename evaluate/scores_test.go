package evaluate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

func predictionsFile(t *testing.T, idsAndPatches ...string) string {
	var text []byte
	for pair := range slices.Chunk(idsAndPatches, 2) {
		line, _ := json.Marshal(map[string]string{"instance_id": pair[0], "model_patch": pair[1]})
		text = append(append(text, line...), '\n')
	}
	path := filepath.Join(t.TempDir(), "predictions.jsonl")
	must(t, os.WriteFile(path, text, 0o644))
	return path
}

func TestATaskWithoutAPredictionIsNotSolved(t *testing.T) {
	t.Parallel()
	dir := shellDataset(t, 2)
	first := tasksOf(t, dir)[0]
	opts := evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}, Name: "theirs"}
	opts.Predictions = predictionsFile(t, first.InstanceID, first.Patch)
	grades, err := evaluate.Grade(t.Context(), opts)
	if err != nil || len(grades) != 2 || grades[0].Status != task.Resolved || grades[1].Detail != evaluate.NoPrediction {
		t.Errorf("%+v, %v", grades, err)
	}
	if got := summary(t, options(dir, "theirs", "")); got.PassAt1 != 0.5 || got.Missing != 0 {
		t.Errorf("%+v", got)
	}
	opts.Predictions = predictionsFile(t, "acme__other-1", "")
	if _, err := evaluate.Grade(t.Context(), opts); !strings.Contains(fmt.Sprint(err), "line 1: the dataset has no task") {
		t.Errorf("with an unknown id: %v", err)
	}
}

func TestPredictionsAreScoredOnEachChosenTask(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir := shellDataset(t, 4)
	tasks := tasksOf(t, dir)
	first := tasks[0]
	second := tasks[1]
	var warnings []string
	opts := evaluate.GradeOptions{Options: evaluate.Options{Dir: dir, Warn: func(text string) { warnings = append(warnings, text) }}, Name: "theirs"}
	stored := options(dir, "theirs", "")

	opts.Predictions = predictionsFile(t, first.InstanceID, "", first.InstanceID, "x", first.InstanceID, first.Patch)
	grades, err := evaluate.Grade(t.Context(), opts)
	must(t, err)
	got := summary(t, stored)
	if len(grades) != 4 || got.PassAt1 != 0.25 || got.Missing != 0 || strings.Count(fmt.Sprint(warnings), "the last counts") != 1 {
		t.Errorf("one task of four, tried thrice: %+v, %+v, %q", grades, got, warnings)
	}

	// Another file leaves no grade of the first, even if its grading is cut short.
	opts.Predictions = predictionsFile(t, second.InstanceID, second.Patch)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	opts.Progress = func(task.Progress) { interrupt() }
	if _, err := evaluate.Grade(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got := summary(t, stored); got.Statuses[task.NotGraded] != 4 || got.Trials != 0 {
		t.Errorf("cut short: %+v", got)
	}
	_, err = evaluate.Regrade(t.Context(), evaluate.RegradeOptions{Options: evaluate.Options{Dir: dir}})
	must(t, err)
	if all := trials(t, stored); all[0].Status != task.Unresolved || all[1].Status != task.Resolved {
		t.Errorf("another file: %+v", all)
	}
	if kept, _ := filepath.Glob(dir + "/.fixmine/runs/theirs/replaced/*/patch.diff"); len(kept) != 1 {
		t.Errorf("the earlier patches that are kept: %q", kept)
	}
}

func TestAnAgentCannotPassItsFailureOffAsAFault(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "curl")
	dir := shellDataset(t, 2)
	for name, failure := range map[string]string{
		"crash":       "exit 1",
		"absent":      "no-such-program",
		"misdirected": `curl -s "$ANTHROPIC_BASE_URL/v1/files" -d x`,
		"bad-request": strings.Replace(ask(""), "/v1/messages", "/v1/messages?beta=true", 1),
		"other-model": ask("") + "; " + strings.Replace(ask(""), "claude-test-1", "claude-other-1", 1),
		"not-ready":   ": >/exchange/not-ready; exit 125",
	} {
		t.Run(name, func(t *testing.T) {
			model := modeltest.New(t)
			model.Intercept = func(w http.ResponseWriter, r *http.Request, _ int) bool {
				if r.URL.RawQuery != "" {
					http.Error(w, "the prompt is too long", http.StatusBadRequest)
				}
				return r.URL.RawQuery != ""
			}
			script := fmt.Sprintf(`if grep -q f1 "$FIXMINE_PROMPT_FILE"; then %s; else %s && %s; fi`, failure, ask(""), solve)
			opts := withModel(options(dir, name, script), model)
			opts.Jobs = 1
			must(t, evaluate.Run(t.Context(), opts))
			if got := summary(t, opts); got.PassAt1 != 0.5 || got.Missing != 0 {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestTrialsThatAlwaysFailDoNotKeepARunFromTheRest(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "curl")
	script := `grep -q f4 "$FIXMINE_PROMPT_FILE" && ` + ask("") + " && " + solve
	opts := withModel(options(shellDataset(t, 4), "stuck", script), modeltest.New(t))
	opts.Jobs = 1
	if err := evaluate.Run(t.Context(), opts); err == nil {
		t.Fatal("three false starts do not stop the run")
	}
	must(t, evaluate.Run(t.Context(), opts))
	if got := summary(t, opts); got.PassAt1 != 0.25 || got.Missing != 0 {
		t.Errorf("%+v", got)
	}
}

func TestAPatchCannotPassItsFailureOffAsAFault(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir := shellDataset(t, 1)
	tasks := tasksOf(t, dir)
	tooLongName := "--- /dev/null\n+++ b/" + strings.Repeat("n", 300) + "\n@@ -0,0 +1 @@\n+x\n"
	file := predictionsFile(t, tasks[0].InstanceID, tasks[0].Patch+tooLongName)
	grades, err := evaluate.Grade(t.Context(), evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}, Predictions: file})
	if err != nil || grades[0].Status == task.Errored {
		t.Errorf("%+v, %v", grades, err)
	}
}

func TestTrialsOutliveAnotherStatement(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir, tasks := build(t, history(t, 1, nil), shellRecipe)
	opts := options(dir, "paid", solve)
	runOne(t, opts)
	reword := func(statement string) evaluate.RunScore {
		must(t, os.MkdirAll(filepath.Join(dir, "statements"), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, "statements", tasks[0].InstanceID+".md"), []byte(statement), 0o644))
		_, err := pipeline.Export(t.Context(), pipeline.Options{Dir: dir})
		must(t, err)
		return summary(t, opts)
	}
	if got := reword("Calling f1 fails."); got.Trials != 0 || got.Reworded != 1 ||
		!strings.Contains(fmt.Sprint(got.Warnings), "stays on disk") {
		t.Errorf("on another statement: %+v", got)
	}
	if got := reword(tasks[0].ProblemStatement); got.PassAt1 != 1 || got.Reworded != 0 {
		t.Errorf("on the first again: %+v", got)
	}
}

func TestShardsShareABudget(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "curl")
	const reply = modeltest.Total
	model := modeltest.New(t)
	opts := withModel(options(shellDataset(t, 1), "shared", ask("")), model)
	must(t, evaluate.Run(t.Context(), opts))
	opts.Repeats = 9
	opts.Jobs = 1
	opts.TokenBudget = 5 * reply
	opts.ShardCount = 2
	for _, index := range []int{1, 2} {
		shard := opts
		shard.Dir = copyOf(t, opts.Dir)
		shard.ShardIndex = index
		for range 2 {
			if err := evaluate.Run(t.Context(), shard); !errors.Is(err, evaluate.ErrPaused) {
				t.Fatal(err)
			}
		}
	}
	if replies := len(model.Seen()); replies != 5 {
		t.Errorf("%d replies were paid for, with a budget for 5", replies)
	}
}
