package validate_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

func ExampleVerify() {
	checks, err := validate.Verify(context.Background(), validate.VerifyOptions{Dir: "bench"})
	if err != nil {
		log.Fatal(err)
	}
	for _, check := range checks {
		fmt.Println(check.InstanceID, check.OK, check.Problems)
	}
}

func TestVerifyFindsAWrongTask(t *testing.T) {
	sandboxtest.Open(t)
	testutil.NeedProgram(t, "go")
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"go.mod": "module app\ngo 1.24\n", "a.go": "package app\nconst N = 1\n"})
	repo.Commit("Fix", gittest.Files{"a.go": "package app\nconst N = 2\n", "a_test.go": `package app
import "testing"
func TestMended(t *testing.T) { if N != 2 { t.Fail() } }
func TestAlways(t *testing.T) {}
func TestNever(t *testing.T) { t.Fatal("never") }
`})
	settings := task.Settings{Repo: "acme/app", Since: "2026-03-01T12:30:00Z"}
	changes, err := miner.Mine(t.Context(), miner.Options{Repo: repo.Dir, Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string]struct {
		failToPass, passToPass []string
		problem                string
	}{
		"right":   {[]string{"app::TestMended"}, []string{"app::TestAlways"}, ""},
		"passes":  {[]string{"app::TestAlways"}, nil, "passes without the fix"},
		"fails":   {[]string{"app::TestMended"}, []string{"app::TestNever"}, "app::TestNever: never"},
		"missing": {[]string{"app::TestGone"}, nil, "it did not run"},
	}
	opts := export.Options{Dir: t.TempDir(), Repos: map[string]string{changes[0].Task.Repo: repo.Dir}, Settings: settings}
	opts.Tasks = func(yield func(task.Task, error) bool) {
		for id, c := range cases {
			row := task.Verdict{FailToPass: c.failToPass, PassToPass: c.passToPass, Environment: task.Environment{Language: "go"}}.Complete(changes[0].Task)
			row.InstanceID = id
			if !yield(row, nil) {
				return
			}
		}
	}
	if err := export.Write(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: opts.Dir})
	if err != nil || len(checks) != len(cases)+1 {
		t.Fatal(checks, err)
	}
	for _, check := range checks {
		want := cases[check.InstanceID].problem
		if check.OK != (want == "") || !check.OK && !slices.ContainsFunc(check.Problems, func(p string) bool { return strings.Contains(p, want) }) {
			t.Errorf("%+v, want %q", check, want)
		}
	}
}
