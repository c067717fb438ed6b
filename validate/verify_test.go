package validate_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// shellProject isolates the cache, and skips the test where there is no sandbox.
func shellProject(t *testing.T) *gittest.ShellProject {
	t.Helper()
	sandboxtest.Open(t)
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	return gittest.NewShellProject(t)
}

func lastChange(t *testing.T, project *gittest.ShellProject) task.Change {
	t.Helper()
	settings := project.Settings()
	settings.Since = "2026-03-02T00:00:00Z"
	changes, err := miner.Mine(t.Context(), miner.Options{Repo: project.Dir, Settings: settings})
	if err != nil || len(changes) != 1 {
		t.Fatal(changes, err)
	}
	return changes[0]
}

// writeDataset makes a task of the change for each verdict, under the verdict's key.
func writeDataset(t *testing.T, project *gittest.ShellProject, verdicts map[string]task.Verdict) string {
	t.Helper()
	change := lastChange(t, project)
	settings := project.Settings()
	opts := export.Options{Dir: t.TempDir(), Repos: map[string]string{change.Task.Repo: project.Dir}, Settings: settings}
	opts.Tasks = func(yield func(task.Task, error) bool) {
		for _, id := range slices.Sorted(maps.Keys(verdicts)) {
			verdict := verdicts[id]
			verdict.Environment = task.Environment{Language: "other", Overrides: settings.Recipe}
			row := verdict.Complete(change.Task)
			row.InstanceID = id
			if !yield(row, nil) {
				return
			}
		}
	}
	if err := export.Write(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	return opts.Dir
}

func ids(names ...string) []string {
	var all []string
	for _, name := range names {
		all = append(all, "tests::tests/"+name+".sh")
	}
	return all
}

func TestAChangeIsProvedAndItsRepositorySurveyed(t *testing.T) {
	project := shellProject(t)
	project.Write(gittest.Files{"tests/never.sh": "false\n"})
	project.Fix("added")
	validator, err := validate.New(t.Context(), validate.Options{Repo: project.Dir, Settings: project.Settings()})
	if err != nil {
		t.Fatal(err)
	}
	defer validator.Close()

	var log strings.Builder
	change := lastChange(t, project)
	verdict, err := validator.Validate(t.Context(), change, &log)
	if err != nil || !slices.Equal(verdict.FailToPass, ids("added")) || !slices.Equal(verdict.PassToPass, ids("old")) {
		t.Fatalf("%+v, %v\n%s", verdict, err, &log)
	}
	if env := verdict.Environment; env.Language != "other" || env.Test != "sh run.sh" || verdict.Failing.Count != 1 {
		t.Errorf("%+v", verdict)
	}
	for _, side := range []string{"==> before the fix", "==> after the fix"} {
		if runs := strings.Count(log.String(), side); runs != 3 {
			t.Errorf("%s: %d runs", side, runs)
		}
	}

	change.Task.BaseCommit = strings.Repeat("1", 40)
	if verdict, err := validator.Validate(t.Context(), change, nil); err != nil || verdict.Reason != task.InfraError {
		t.Errorf("without its base: %+v, %v", verdict, err)
	}

	survey, err := validator.Survey(t.Context(), nil)
	if err != nil || survey.Passed != 2 || !slices.Equal(survey.AlwaysFail, ids("never")) || len(survey.Flaky) > 0 {
		t.Errorf("%+v, %v", survey, err)
	}
	if recipe, _, err := validator.Detect(t.Context()); err != nil || recipe.Language != "other" {
		t.Errorf("%+v, %v", recipe, err)
	}
}

func TestVerifyFindsAWrongTask(t *testing.T) {
	project := shellProject(t)
	project.Write(gittest.Files{"tests/never.sh": "false\n"})
	project.Fix("added")
	dir := writeDataset(t, project, map[string]task.Verdict{
		"right":   {FailToPass: ids("added"), PassToPass: ids("old")},
		"passes":  {FailToPass: ids("old")},
		"fails":   {FailToPass: ids("added"), PassToPass: ids("never")},
		"missing": {FailToPass: ids("gone")},
	})
	problems := map[string]string{
		"passes":  "passes without the fix",
		"fails":   "tests::tests/never.sh: it failed",
		"missing": "it did not run",
	}
	var last task.Progress
	checks, err := validate.Verify(t.Context(), validate.VerifyOptions{Dir: dir, Progress: func(p task.Progress) { last = p }})
	if err != nil || len(checks) != 5 || last.Done != 4 || last.Total != 4 {
		t.Fatal(checks, last, err)
	}
	for _, check := range checks {
		want := problems[check.InstanceID]
		holds := want == ""
		if check.OK != holds || (check.Disproved == "") != holds || !strings.Contains(strings.Join(check.Problems, "\n"), want) {
			t.Errorf("%+v, want %q", check, want)
		}
	}
}

func TestVetFindsAHunkThatNoTestNeeds(t *testing.T) {
	project := shellProject(t)
	project.Write(gittest.Files{"extra.sh": "extra() { true; }\n"})
	project.Fix("added")
	dir := writeDataset(t, project, map[string]task.Verdict{"task": {FailToPass: ids("added"), PassToPass: ids("old")}})
	for range 2 { // The second call reads what the first has stored.
		vetted, err := validate.Vet(t.Context(), validate.VetOptions{VerifyOptions: validate.VerifyOptions{Dir: dir}})
		if err != nil || len(vetted) != 1 || vetted[0].TestedHunks != "1/2" {
			t.Fatalf("%+v, %v", vetted, err)
		}
	}
}

func TestRowsThatCannotBeExaminedAreNamed(t *testing.T) {
	const patch = `diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n`
	const row = `{"instance_id": "%s", "patch": "%s", "test_patch": "` + patch + `", "problem_statement": "a is wrong"}` + "\n"
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	rows := fmt.Sprintf(row, "whole", patch) + fmt.Sprintf(row, "cut", patch[:len(patch)-8]) + fmt.Sprintf(row, "empty", "")
	if err := os.WriteFile(path, []byte(rows), 0o644); err != nil {
		t.Fatal(err)
	}
	var warnings, read []string
	var last error
	for vetted, err := range validate.VettedRows(t.Context(), path, func(text string) { warnings = append(warnings, text) }) {
		read = append(read, vetted.InstanceID)
		last = err
	}
	if !slices.Equal(warnings, []string{"cut is not examined: its patch or test_patch is no whole diff"}) {
		t.Errorf("warned of %q", warnings)
	}
	if len(read) != 3 || last == nil || !strings.Contains(last.Error(), `"empty" lacks its patch`) {
		t.Errorf("read %q, and then %v", read, last)
	}
}
