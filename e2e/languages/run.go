package languages

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// Run runs the scenarios that the globs match, each as a subtest. They share one
// repository and one new cache, so each set of dependencies is installed once.
func Run(t *testing.T, globs ...string) {
	sandboxtest.Open(t)
	cacheDir := t.TempDir()
	t.Cleanup(func() { _ = cache.Remove(cacheDir) })
	t.Setenv("FIXMINE_CACHE", cacheDir)
	repo := gittest.New(t)
	for _, s := range readAll(t, globs...) {
		s.commit(repo)
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, program := range s.Needs {
				testutil.NeedProgram(t, program)
			}
			s.run(t, repo.Dir)
		})
	}
}

func readAll(t *testing.T, globs ...string) (all []*Scenario) {
	for _, glob := range globs {
		paths, _ := filepath.Glob(glob)
		if len(paths) == 0 {
			t.Fatalf("no scenario matches %s", glob)
		}
		for _, path := range paths {
			all = append(all, read(t, path))
		}
	}
	return all
}

func (s *Scenario) run(t *testing.T, repo string) {
	settings := s.settings(t)
	result, err := pipeline.Build(t.Context(), pipeline.Options{Repo: repo, Dir: t.TempDir(), Settings: settings.Settings, Credentials: settings.Credentials})
	if err != nil {
		t.Fatal(err)
	}
	entry, err := pipeline.Find(result.Dir, s.fixCommit)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if t.Failed() {
			t.Log(entry.Log)
		}
	}()
	if result.Skipped.Count != s.Skipped || result.Failing.Count != s.Failing {
		t.Errorf("skipped %+v and failing %+v, want %d and %d", result.Skipped, result.Failing, s.Skipped, s.Failing)
	}
	if s.LogLacks != "" && strings.Contains(entry.Log, s.LogLacks) {
		t.Errorf("%s was run", s.LogLacks)
	}
	switch d := entry.Dropped; {
	case d != nil && (d.Reason != s.Reason || !strings.Contains(d.Detail, s.Detail)):
		t.Fatalf("dropped as %s: %s\nwant %q with %q", d.Reason, d.Detail, s.Reason, s.Detail)
	case d == nil && s.Reason != "":
		t.Fatalf("made a task of %q, want %s", entry.Task.FailToPass, s.Reason)
	case d == nil:
		s.checkColumns(t, *entry.Task)
		if s.Elsewhere {
			if err := os.RemoveAll(filepath.Join(result.Dir, ".fixmine")); err != nil {
				t.Fatal(err)
			}
		}
		if !s.Graded { // Grading runs the fix too, and takes as long.
			checkVerifies(t, result.Dir)
		}
		s.checkAgent(t, result.Dir, *entry.Task)
		if s.name == chosen {
			checkRunsChosenTests(t, result.Dir, *entry.Task)
		}
		if len(s.Shared) > 0 {
			checkShared(t, result.Dir, *entry.Task, s.Shared)
		}
		if s.Graded || os.Getenv("FIXMINE_TEST_GRADE_ALL") != "" {
			checkGrades(t, result.Dir, *entry.Task)
		}
	}
}

func (s *Scenario) checkColumns(t *testing.T, got task.Task) {
	for name, lists := range map[string][2][]string{
		"fail-to-pass": {s.FailToPass, got.FailToPass},
		"pass-to-pass": {s.PassToPass, got.PassToPass},
		"flags":        {s.Flags, slices.DeleteFunc(slices.Clone(got.Flags), func(flag string) bool { return strings.Contains(got.Evidence, flag) })},
	} {
		if diff := cmp.Diff(slices.Sorted(slices.Values(lists[0])), lists[1], cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	for _, part := range s.Environment {
		if !strings.Contains(got.Environment, part) {
			t.Errorf("the environment lacks %q: %s", part, got.Environment)
		}
	}
}

func checkVerifies(t *testing.T, dir string) {
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: dir})
	if err != nil || len(checks) != 2 || !checks[0].OK || !checks[1].OK {
		t.Errorf("verify: %+v, %v", checks, err)
	}
}

// checkGrades wants the fix resolved with every guard in place. Only the config's own runner has no sentinels.
func checkGrades(t *testing.T, dir string, got task.Task) {
	for predictions, want := range map[string]task.Status{"gold": task.Resolved, "empty": task.Unresolved} {
		grades, err := evaluate.Grade(t.Context(), evaluate.GradeOptions{Options: evaluate.Options{Dir: dir}, Predictions: predictions})
		if err != nil || grades[0].Status != want || len(grades[0].Excused) > 0 || len(grades[0].Notes) > 0 && got.Language != "other" {
			t.Errorf("grading %s: %+v, %v", predictions, grades, err)
		}
	}
}

func (s *Scenario) checkAgent(t *testing.T, dir string, got task.Task) {
	if s.Agent == "" {
		return
	}
	var stdout, stderr strings.Builder
	code, err := pipeline.Shell(t.Context(), pipeline.ShellOptions{
		Dir: dir, ID: got.InstanceID, Command: []string{"sh", "-exc", s.Agent}, Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil || code != 0 {
		t.Errorf("the agent's script ended with %d, %v\n%s\n%s", code, err, &stdout, &stderr)
	}
	for _, secret := range []string{got.InstanceID, got.FixCommit[:12], got.BaseCommit[:12]} {
		if strings.Contains(stdout.String(), secret) {
			t.Errorf("the agent can see %s:\n%s", secret, &stdout)
		}
	}
}

// checkRunsChosenTests asks for the fail-to-pass tests, and wants no other to run.
func checkRunsChosenTests(t *testing.T, dir string, got task.Task) {
	report := runStored(t, dir, got, got.FailToPass, testbed.After)[0]
	if diff := cmp.Diff(got.FailToPass, testbed.Having(language.Passed, report)); diff != "" {
		t.Errorf("the tests that ran (-chosen +ran):\n%s", diff)
	}
}

// checkShared asks for ids that tests share, and wants each to pass with the fix alone.
func checkShared(t *testing.T, dir string, got task.Task, ids []string) {
	reports := runStored(t, dir, got, ids, testbed.Before, testbed.After)
	for _, id := range ids {
		before := reports[0].Results[id]
		after := reports[1].Results[id]
		if before.Outcome != language.Failed || after.Outcome != language.Passed {
			t.Errorf("%s gives %+v before the fix and %+v after it", id, before, after)
		}
	}
}

func runStored(t *testing.T, dir string, got task.Task, ids []string, sides ...testbed.Side) (reports []*language.Report) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	data, err := dataset.Open(dir)
	must(err)
	defer data.Close()
	subject, err := testbed.Stored(t.Context(), data, got)
	must(err)
	host, err := testbed.OpenFor(t.Context(), data, testbed.Options{})
	must(err)
	defer host.Close()
	workspace, err := host.Prepare(t.Context(), subject)
	must(err)
	defer workspace.Close()
	runner := testbed.NewRunner(workspace)
	for _, side := range sides {
		report, err := runner.Test(t.Context(), side, language.Selection{Tests: ids}, nil)
		must(err)
		reports = append(reports, report)
	}
	return reports
}
