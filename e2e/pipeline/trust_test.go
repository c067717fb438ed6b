package pipeline_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// becomeAnotherUser starts with an empty cache.
func becomeAnotherUser(t *testing.T) {
	dir := t.TempDir()
	t.Cleanup(func() { _ = cache.Remove(dir) })
	t.Setenv("FIXMINE_CACHE", dir)
}

// The reader gets the maker's directory whole, with its private state.
func TestADatasetsCommandsGetNothingUntilTheyAreTheReaders(t *testing.T) {
	sandboxtest.Open(t)
	testutil.NeedProgram(t, "curl")
	var reached atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer service.Close()
	repo := gittest.New(t)
	const runner = `echo 1..1; if [ -e tests/size.sh ] && ! sh tests/size.sh; then printf 'not '; fi; echo ok 1 - size`
	repo.Commit("Start", gittest.Files{"run.sh": runner, "size.sh": "echo 1\n"})
	repo.Commit("Fix the size", gittest.Files{"size.sh": "echo 2\n", "tests/size.sh": `[ "$(sh size.sh)" = 2 ]`})
	settings := task.Settings{Repo: "team/app", Since: "2026-01-01", Recipe: task.Recipe{
		Test: "sh run.sh", Report: "stdout",
		Install: []string{"curl -s " + service.URL + " || true", `test -n "$REGISTRY_TOKEN"`},
	}}
	credentials := task.Credentials{Env: []string{"REGISTRY_TOKEN"}}
	t.Setenv("REGISTRY_TOKEN", "dummy-token")
	becomeAnotherUser(t)
	built, err := pipeline.Build(t.Context(), pipeline.Options{
		Repo: repo.Dir, Dir: t.TempDir(), Settings: settings, Credentials: credentials,
	})
	if err != nil || len(built.Tasks) != 1 {
		t.Fatalf("%+v, %v", built, err)
	}
	enter := func(credentials task.Credentials) error {
		_, err := pipeline.Shell(t.Context(), pipeline.ShellOptions{
			Dir: built.Dir, ID: built.Tasks[0].InstanceID, Command: []string{"true"},
			Credentials: credentials, Stdout: io.Discard, Stderr: io.Discard,
		})
		return err
	}

	expectForeignTasks := func(when string, want int) {
		t.Helper()
		if foreign, err := pipeline.FindForeign(built.Dir); err != nil || foreign.Tasks != want {
			t.Errorf("%s: %+v, %v", when, foreign, err)
		}
	}
	expectForeignTasks("for its maker", 0)

	becomeAnotherUser(t)
	expectForeignTasks("for a reader", 1)
	if err := enter(credentials); !strings.Contains(fmt.Sprint(err), "`fixmine trust DIR --yes`") {
		t.Fatalf("a stranger's install ended with %v", err)
	}
	foreign, err := pipeline.FindForeign(built.Dir)
	if err != nil || len(foreign.Recipes) != 1 || len(foreign.Recipes[0].Install) != 2 {
		t.Fatalf("%+v, %v", foreign, err)
	}
	if err := foreign.Accept(); err != nil {
		t.Fatal(err)
	}
	expectForeignTasks("once accepted", 0)
	if err := enter(credentials); err != nil {
		t.Errorf("once accepted: %v", err)
	}
	if reached.Load() > 0 {
		t.Error("an install has reached the host")
	}

	// This reader gives the same commands in the repository's own entry of a config, with a host to reach.
	becomeAnotherUser(t)
	credentials.Hosts = []string{service.Listener.Addr().String()}
	entry := task.Repository{Location: "gone", Settings: settings, Credentials: credentials}
	adopted, err := pipeline.Adopt(t.Context(), pipeline.Options{Repositories: []task.Repository{entry}})
	if err != nil {
		t.Fatal(err)
	}
	if err := enter(adopted); err != nil || reached.Load() == 0 {
		t.Errorf("with the config: %v, and the host was reached %d times", err, reached.Load())
	}
}
