package pipeline_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// A task that was exported offline gets its issue and image later, and keeps its id.
func TestAForgeIsReachedLater(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\npixels"
	repo := gittest.New(t)
	repo.Commit("Start", nil)
	fix := repo.Commit("Guard it", gittest.Files{"a.go": "", "a_test.go": ""})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := "[]"
		switch path := r.URL.Path; {
		case strings.HasSuffix(path, "/pulls"):
			answer = fmt.Sprintf(`[{"number":20,"body":"Fixes #7","merged_at":"2026-03-02T00:00:00Z",
				"merge_commit_sha":%q,"base":{"repo":{"full_name":"acme/lib"}}}]`, fix)
		case strings.HasSuffix(path, "/issues/7"):
			answer = fmt.Sprintf(`{"title":"Ugly","body":"![](http://%s/user-attachments/assets/1)"}`, r.Host)
		case strings.HasSuffix(path, "/assets/1"):
			answer = png
		}
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	opts := pipeline.Options{Repo: repo.Dir, Dir: t.TempDir(), Offline: true, Settings: task.Settings{
		Repo: "acme/lib", Since: "2026-03-01T12:30:00Z", Tracker: "github", TrackerURL: server.URL + "/acme/lib",
	}}
	must(pipeline.Mine(t.Context(), opts))
	mined, err := store.At(opts.Dir).Mined()
	must(nil, err)
	defer mined.Close()
	change, err := mined.Change(0)
	must(nil, err)
	must(nil, store.At(opts.Dir).Verdicts().Save(change, mined.Settings, task.Verdict{FailToPass: []string{"a::T"}}, nil))
	must(pipeline.Export(t.Context(), opts))

	opts.Offline = false
	must(pipeline.Mine(t.Context(), opts))
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	must(pipeline.Export(t.Context(), opts))
	entry, err := pipeline.Find(opts.Dir, "acme__lib-"+fix[:12])
	must(nil, err)
	data, err := dataset.Open(opts.Dir)
	must(nil, err)
	defer data.Close()
	image, err := os.ReadFile(filepath.Join(opts.Dir, strings.Join(entry.Task.ImageAssets, "")))
	problems := data.CheckFiles()
	if err != nil || string(image) != png || entry.Task.StatementSource != task.SourceIssue || len(problems) > 0 {
		t.Errorf("%+v\n%v %v", entry.Task, err, problems)
	}
}
