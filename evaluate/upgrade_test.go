package evaluate_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/internal/review"
	"github.com/fixmine/fixmine/internal/sandbox/sandboxtest"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// oldDataset unpacks a folder that commit a89d325 made, with its private state and a review. It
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

func TestAnOldDatasetListsAndVerifies(t *testing.T) {
	t.Parallel()
	sandboxtest.Open(t)
	dir := oldDataset(t)
	var rows []string
	for own, err := range pipeline.Tasks(dir) {
		must(t, err)
		rows = append(rows, fmt.Sprint(own.InstanceID, " ", own.StatementSource, " ", own.In(task.SubsetVerified), " ", own.Difficulty))
	}
	want := []string{"acme__widget-1 issue true <15 min fix", "acme__widget-2 issue false small", "acme__widget-3 issue false small"}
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
