package evaluate_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/dataset/review"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// oldDataset unpacks a directory that commit a89d325 made, with its private state and a review. It
// is a zip file, since the state's .gitignore would keep git from taking it. Of its three tasks:
//
//   - The run "agent" solved the first and third. On the second the endpoint's stream ended in an
//     error, which was scored as the agent's failure.
//   - The run "theirs", with a time limit of its own, has right predictions for the first two. The
//     second has CRLF line ends, and was graded as patch_failed.
func oldDataset(t *testing.T) string {
	archive, err := zip.OpenReader("testdata/dataset-format1.zip")
	must(t, err)
	defer archive.Close()
	dir := filepath.Join(t.TempDir(), "bench")
	must(t, os.CopyFS(dir, archive))
	return dir
}

func outcomes(t *testing.T, dir string) (all []string) {
	t.Helper()
	audited, err := evaluate.Audit(t.Context(), evaluate.ReadOptions{Dir: dir})
	must(t, err)
	for _, trial := range audited {
		all = append(all, fmt.Sprint(trial.Run, " ", trial.Status, ", clean ", trial.Clean()))
	}
	return all
}

func TestAnOldDatasetListsAndVerifies(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	sandboxtest.Open(t)
	dir := oldDataset(t)
	var rows []string
	for own, err := range pipeline.Tasks(dir) {
		must(t, err)
		rows = append(rows, fmt.Sprint(own.InstanceID, " ", own.StatementSource, " ", own.In(task.SubsetVerified), " ",
			own.Difficulty))
	}
	want := []string{"acme__widget-1 issue true <15 min fix", "acme__widget-2 issue false small",
		"acme__widget-3 issue false small"}
	if diff := cmp.Diff(want, rows); diff != "" {
		t.Error(diff)
	}
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: dir})
	if err != nil || len(checks) != 4 || slices.ContainsFunc(checks, func(c validate.Check) bool { return !c.OK }) {
		t.Errorf("%+v, %v", checks, err)
	}
	state, err := store.At(dir).State()
	if err != nil || state.Settings.Limits.MemoryBytes != 2<<30 {
		t.Errorf("%+v, %v", state, err)
	}
	decisions, err := review.Read(dir)
	if own := decisions.On("acme__widget-1"); err != nil || len(own) != 1 || own[0].Note != "plain" {
		t.Errorf("%+v, %v", own, err)
	}
}

func TestOldGradesAreGradedAnew(t *testing.T) {
	t.Parallel()
	sandboxtest.Open(t)
	dir := oldDataset(t)
	theirs := options(dir, "theirs", "")
	if got := summary(t, theirs); got.Statuses[task.NotGraded] != 3 || got.Trials != 0 ||
		!strings.Contains(got.Warnings[0], "grade DIR --runs theirs") {
		t.Errorf("before grading: %+v", got)
	}

	// A run that cannot be written to does not keep the other from being graded.
	busy, err := runs.At(dir, "agent")
	must(t, err)
	held, err := busy.Lock()
	must(t, err)
	opts := evaluate.RegradeOptions{Options: evaluate.Options{Dir: dir}}
	if grades, err := evaluate.Regrade(t.Context(), opts); !errors.Is(err, evaluate.ErrNotRegraded) || len(grades) != 2 {
		t.Errorf("%+v, %v", grades, err)
	}
	must(t, held.Close())
	for _, want := range []int{2, 0} {
		if grades, err := evaluate.Regrade(t.Context(), opts); err != nil || len(grades) != want {
			t.Errorf("%+v, %v; want %d grades", grades, err, want)
		}
	}
	if diff := cmp.Diff([]string{
		"agent resolved, clean true", "agent infra_error, clean false", "agent resolved, clean true",
		"theirs resolved, clean false", "theirs resolved, clean false", "theirs unresolved, clean false",
	}, outcomes(t, dir)); diff != "" {
		t.Error(diff)
	}
	if got := summary(t, theirs); got.PassAt1 != 2.0/3 || got.Harness.TimeoutSeconds != 77 {
		t.Errorf("after grading: %+v", got)
	}
}

func TestAnOldRunGoesOn(t *testing.T) {
	t.Parallel()
	sandboxtest.Open(t)
	testutil.NeedProgram(t, "curl")
	dir := oldDataset(t)
	model := modeltest.New(t)
	run, err := runs.At(dir, "agent")
	must(t, err)
	header, err := run.Header()
	must(t, err)
	header.Harness.Endpoint = model.URL
	must(t, run.SaveHeader(header))

	opts := options(dir, "agent", header.Harness.Command, "1", "3")
	opts.Agent.Model = "m-1"
	opts.Agent.Endpoint = task.Endpoint{Protocol: "openai", URL: model.URL, KeyCommand: "false"}
	must(t, evaluate.Run(t.Context(), opts))
	if got := summary(t, opts); got.Trials != 2 || got.PassAt1 != 1 || len(got.HarnessChanges) > 0 || len(model.Seen()) > 0 {
		t.Errorf("with no credential: %+v, after %d requests", got, len(model.Seen()))
	}

	// Only the trial that the endpoint had failed is paid for.
	opts.IDs = nil
	opts.Agent.Endpoint.KeyCommand = "echo key"
	must(t, evaluate.Run(t.Context(), opts))
	got := summary(t, opts)
	changes := fmt.Sprint(got.HarnessChanges)
	if got.Trials != 3 || got.PassAt1 != 1 || len(model.Seen()) != 1 ||
		!strings.Contains(changes, "prompt: "+header.Harness.Prompt+" against") {
		t.Errorf("%+v, after %d requests", got, len(model.Seen()))
	}
}
