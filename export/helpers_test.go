package export_test

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

const largeContents = "the expected picture\n"

var largeSum = fmt.Sprintf("%x", sha256.Sum256([]byte(largeContents)))

// options have one source and a list of tasks, which tests can edit.
type options struct {
	export.Options
	Repo  string
	Tasks []task.Task
}

func (o options) whole() export.Options {
	o.Repos = map[string]string{}
	for _, row := range o.Tasks {
		o.Repos[row.Repo] = o.Repo
	}
	o.Options.Tasks = func(yield func(task.Task, error) bool) {
		for i := 0; i < len(o.Tasks) && yield(o.Tasks[i], nil); {
			i++
		}
	}
	return o.Options
}

// history makes a repository with a submodule and a Git LFS file, and the
// options that export its three fixes: two in March, and one in April whose
// list columns are all empty.
func history(t *testing.T) (*gittest.Repo, options) {
	r := gittest.New(t)
	r.Git("init", "--quiet", "units")
	units := *r
	units.Dir = filepath.Join(r.Dir, "units")
	units.Commit("Add units", gittest.Files{"units.txt": "cm\n"})
	r.Write(gittest.Files{filepath.Join(".git/lfs/objects", largeSum[:2], largeSum[2:4], largeSum): largeContents})
	source := func(n int) string {
		return strings.Repeat("# A ruler measures lengths.\n", 20) + fmt.Sprintf("LENGTH = %d\n", n)
	}
	base := r.Commit("Start", gittest.Files{
		".gitattributes": "*.png filter=lfs -text\n",
		"picture.png":    fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", largeSum, len(largeContents)),
		"ruler.py":       source(0),
	})
	opts := options{Options: withoutTasks(t), Repo: r.Dir}
	for i, landed := range []string{"2026-03-05T10:00:00Z", "2026-03-31T23:59:59Z", "2026-04-01T00:00:00Z"} {
		n := i + 1
		test := fmt.Sprintf("test_%d.py", n)
		fix := r.Commit("Fix", gittest.Files{"ruler.py": source(n), test: fmt.Sprintf("import ruler\n\ndef test_length():\n    assert ruler.LENGTH >= %d\n", n)})
		row := task.Task{
			Repo: "acme/ruler", InstanceID: fmt.Sprint("acme__ruler-", n), BaseCommit: base, EnvironmentSetupCommit: base, FixCommit: fix,
			Patch: r.Git("diff", base, fix, "--", "ruler.py") + "\n", TestPatch: r.Git("diff", base, fix, "--", test) + "\n",
			ProblemStatement: "The ruler is too short: <b>é</b>, 尺\r\n", CreatedAt: landed, LandedAt: landed,
			Kind: task.KindFix, License: "MIT", Language: "python", Environment: "{}", StatementSource: task.SourceCommit,
		}
		if n < 3 {
			row.FailToPass = []string{test + "::test_length"}
			row.PassToPass = []string{"test_x.py::test_x[a b]", "test_x.py::test_x[a c]"}
			row.IssueURLs = []string{"https://example.com/1"}
			row.Flags = []string{task.FlagDateUnverified}
			row.Subsets = []string{"lite"}
		}
		opts.Tasks = append(opts.Tasks, row)
		base = fix
	}
	return r, opts
}

func withoutTasks(t *testing.T) export.Options {
	return export.Options{
		Dir:      filepath.Join(t.TempDir(), "dataset"),
		Settings: task.Settings{Repo: "acme/ruler", Since: "2026-03-01T00:00:00Z", Repeats: 1, TimeoutSeconds: 600},
		Dropped: []task.Dropped{
			{Repo: "acme/ruler", InstanceID: "acme__ruler-8", LandedAt: "2026-03-09T00:00:00Z", Subject: "Mend the README", Reason: task.NoTests},
			{Repo: "acme/ruler", InstanceID: "acme__ruler-9", LandedAt: "2026-03-02T00:00:00Z", Subject: "Add a check", Reason: task.PassesBefore},
		},
	}
}

// sampled is [history] without the repository. Its snapshots are copied from the stored sample, so it runs no git.
func sampled(t *testing.T) options {
	d, err := dataset.Open("../internal/dataset/testdata/format1")
	check(t, err)
	defer d.Close()
	opts := options{Options: withoutTasks(t), Tasks: tasksOf(t, d)}
	opts.Donors = []string{d.Dir}
	return opts
}

// TestMain keeps the tests out of the user's cache, where a write records the code that it has sealed.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "fixmine-cache-")
	if err := errors.Join(err, os.Setenv("FIXMINE_CACHE", dir)); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

var sample = flag.String("sample", "", "write a sample dataset in the current format to this directory")

// TestWriteSample makes the samples in internal/dataset/testdata, when a new
// format needs one. The old ones are never written again.
func TestWriteSample(t *testing.T) {
	if *sample == "" {
		t.Skip("-sample names no directory")
	}
	_, opts := history(t)
	opts.Dir = *sample
	write(t, opts)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantEqual(t *testing.T, what string, want, got any, opts ...cmp.Option) {
	t.Helper()
	if d := cmp.Diff(want, got, opts...); d != "" {
		t.Errorf("%s (-want +got):\n%s", what, d)
	}
}

// write exports, and opens the result, whose files must be in order.
func write(t *testing.T, opts options) *dataset.Dataset {
	t.Helper()
	check(t, export.Write(t.Context(), opts.whole()))
	d, err := dataset.Open(opts.Dir)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	for _, err := range d.CheckFiles() {
		t.Error(err)
	}
	return d
}

func tasksOf(t *testing.T, d *dataset.Dataset) []task.Task {
	t.Helper()
	tasks := []task.Task{}
	for row, err := range d.Tasks() {
		check(t, err)
		tasks = append(tasks, row)
	}
	return tasks
}

// contents returns each file below dir.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}
