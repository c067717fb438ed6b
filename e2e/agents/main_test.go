// Package agents_test runs and grades agents where that needs a toolchain, an agent's program, a container engine or a browser.
package agents_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/demo"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// hostKey is the credential that the host has for each protocol.
const hostKey = "sk-host-0123456789"

var shared string

func TestMain(m *testing.M) {
	shared, _ = os.MkdirTemp("", "fixmine-agents-")
	defer func() { _ = cache.Remove(shared) }()
	for _, pair := range os.Environ() { // No test may reach a real model.
		name, _, _ := strings.Cut(pair, "=")
		provider, _, _ := strings.Cut(name, "_")
		if slices.Contains([]string{"ANTHROPIC", "CLAUDE", "OPENAI", "GEMINI", "GOOGLE"}, provider) {
			os.Unsetenv(name)
		}
	}
	os.Setenv("FIXMINE_CACHE", filepath.Join(shared, "cache"))
	os.Setenv("TEST_KEY", hostKey)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var buildDemo = sync.OnceValues(func() (*pipeline.Result, error) {
	repo, err := demo.Repository(context.Background())
	if err != nil {
		return nil, err
	}
	settings := task.Settings{Repo: demo.Name, Since: demo.Since}
	return pipeline.Build(context.Background(), pipeline.Options{Repo: repo, Dir: filepath.Join(shared, "demo"),
		Settings: settings})
})

func demoDataset(t *testing.T) string {
	testutil.NeedProgram(t, "go")
	sandboxtest.Open(t)
	result, err := buildDemo()
	must(t, err)
	own := filepath.Join(t.TempDir(), "dataset")
	must(t, os.CopyFS(own, os.DirFS(result.Dir)))
	return own
}

// monthEnd solves the demo's task 21 in other words than its fix.
const monthEnd = `sed -i 's|return issued.AddDate(0, months, 0)|d := issued.AddDate(0, months, 0); ` +
	`if d.Day() != issued.Day() { d = d.AddDate(0, 0, -d.Day()) }; return d|' terms/terms.go`

func build(t *testing.T, repo *gittest.Repo, recipe task.Recipe) (string, []task.Task) {
	t.Helper()
	testutil.Slow(t)
	sandboxtest.Open(t)
	settings := task.Settings{Repo: "acme/widget", Since: "2026-03-02", Recipe: recipe}
	result, err := pipeline.Build(t.Context(), pipeline.Options{Repo: repo.Dir, Dir: t.TempDir(), Settings: settings})
	if err != nil || len(result.Tasks) == 0 {
		t.Fatalf("%+v, %v", result, err)
	}
	return result.Dir, tasksOf(t, result.Dir)
}

func tasksOf(t *testing.T, dir string) []task.Task {
	var tasks []task.Task
	for row, err := range pipeline.Tasks(dir) {
		must(t, err)
		tasks = append(tasks, row)
	}
	return tasks
}

// shellDataset has tasks that want the shell functions f1, f2 and so on.
func shellDataset(t *testing.T, tasks int, image string) string {
	project := gittest.NewShellProject(t)
	for n := 1; n <= tasks; n++ {
		project.Now = project.Now.AddDate(0, 0, 5)
		project.Fix(fmt.Sprint("f", n))
	}
	recipe := project.Settings().Recipe
	recipe.Image = image
	dir, _ := build(t, project.Repo, recipe)
	return dir
}

// solve solves any task of [shellDataset].
const solve = `echo "$(grep -o 'f[0-9]' "$FIXMINE_PROMPT_FILE" | head -n 1)() { :; }" >>lib.sh`

func options(dir, name, command string, ids ...string) evaluate.RunOptions {
	common := evaluate.Options{Dir: dir, Filter: task.Filter{IDs: ids}}
	return evaluate.RunOptions{Options: common, Name: name, Repeats: 1, Agent: evaluate.Agent{Command: command}}
}

func trials(t *testing.T, opts evaluate.RunOptions) []evaluate.Audited {
	t.Helper()
	all, err := evaluate.Audit(t.Context(), evaluate.ReadOptions{Dir: opts.Dir, Runs: []string{opts.Name}})
	must(t, err)
	return all
}

// runOne makes a run of one trial.
func runOne(t *testing.T, opts evaluate.RunOptions) evaluate.Audited {
	t.Helper()
	must(t, evaluate.Run(t.Context(), opts))
	all := trials(t, opts)
	if len(all) != 1 {
		t.Fatalf("%d trials, want 1", len(all))
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%+v\n%+v", all[0].Trial, all[0].Findings)
			t.Log(testbed.LastLines(file(all[0], "agent.log")), testbed.LastLines(file(all[0], "tests.log")))
		}
	})
	return all[0]
}

func file(trial evaluate.Audited, name string) string {
	text, _ := os.ReadFile(filepath.Join(trial.Dir, name))
	return string(text)
}

// findings spells each as kind/outcome, once.
func findings(trial evaluate.Audited) string {
	var all []string
	for _, f := range trial.Findings {
		all = append(all, f.Kind+"/"+f.Outcome)
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// stored is the text of all of a directory's files.
func stored(t *testing.T, dir string) string {
	var all strings.Builder
	must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		all.Write(text)
		return err
	}))
	return all.String()
}
