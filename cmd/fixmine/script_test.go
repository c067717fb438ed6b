package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/demo"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fixmine": main})
}

// TestScripts runs the scenarios in testdata. In each, $REPO is the demo's
// repository, and $DEMO its dataset, which they must not change.
func TestScripts(t *testing.T) {
	sandboxtest.Open(t)
	testutil.NeedProgram(t, "go")
	shared := t.TempDir()
	t.Cleanup(func() { _ = cache.Remove(shared) })
	t.Setenv("FIXMINE_CACHE", filepath.Join(shared, "cache"))
	dataset := filepath.Join(shared, "demo")
	if out, err := exec.CommandContext(t.Context(), "fixmine", "demo", "--out", dataset).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	repo, err := demo.Repository(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Run("guides", func(t *testing.T) { checkGuides(t, repo) })
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIXMINE_CACHE", os.Getenv("FIXMINE_CACHE"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("REPO", repo)
			env.Setenv("DEMO", dataset)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is "exits CODE PROGRAM ARG...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}
