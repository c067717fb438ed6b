package dataset

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

const (
	march      = "data/2026-03.parquet"
	april      = "data/2026-04.parquet"
	marchShelf = Shelf("snapshots/acme__ruler/2026-03")
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got error %v, want one with %q", err, text)
		}
	}
}

// sample returns the directory of a copy of the sample dataset.
func sample(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	return dir
}

func open(t *testing.T, dir string) *Dataset {
	t.Helper()
	d, err := Open(dir)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func readTasks(d *Dataset) (tasks []task.Task, err error) {
	for t, err := range d.Tasks() {
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func edit(t *testing.T, dir, name string, change func(string) string) {
	t.Helper()
	text, _ := os.ReadFile(filepath.Join(dir, name))
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(change(string(text))), 0o644))
}

func replace(old, with string) func(string) string {
	return func(text string) string { return strings.Replace(text, old, with, 1) }
}

func become(text string) func(string) string { return func(string) string { return text } }

// verify uses all of a sample dataset.
func verify(t *testing.T, dir string) {
	t.Helper()
	d := open(t, dir)
	check(t, errors.Join(d.CheckFiles()...))
	tasks, err := readTasks(d)
	check(t, err)
	if len(tasks) != 3 || d.Manifest.Counts.Tasks != 3 || len(d.Manifest.Dropped) != 2 || d.Manifest.Settings.Repo != "acme/ruler" {
		t.Fatalf("got %d tasks and the manifest %+v", len(tasks), d.Manifest)
	}
	if diff := cmp.Diff([][]string{{"test_1.py::test_length"}, {}}, [][]string{tasks[0].FailToPass, tasks[2].FailToPass}); diff != "" {
		t.Error(diff)
	}
	if testing.Short() { // Each checkout takes a few dozen git processes.
		tasks = tasks[:1]
	}
	var group errgroup.Group
	for _, row := range tasks {
		bare := t.TempDir()
		patched := t.TempDir()
		group.Go(func() error {
			s, err := d.Snapshot(t.Context(), row)
			if err != nil {
				return err
			}
			err = errors.Join(s.Checkout(t.Context(), bare), s.Check(t.Context(), bare), s.Checkout(t.Context(), patched, row.TestPatch, row.Patch))
			for name, want := range map[string]string{"picture.png": "the expected picture\n", "units/units.txt": "cm\n"} {
				if got, _ := os.ReadFile(filepath.Join(patched, name)); string(got) != want {
					t.Errorf("%s: %s holds %q", row.InstanceID, name, got)
				}
			}
			return err
		})
	}
	check(t, group.Wait())
}

// TestEveryFormatIsRead keeps the promise that a release reads the datasets of all before it.
func TestEveryFormatIsRead(t *testing.T) {
	samples, _ := filepath.Glob("testdata/format*")
	if len(samples) != Format {
		t.Errorf("got the samples %q, want one for each of %d formats", samples, Format)
	}
	for _, dir := range samples {
		verify(t, dir)
	}
}

func TestResavedTextReadsTheSame(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, resave := range map[string]func(string) string{
		"CRLF": crlf,
		"BOM":  func(text string) string { return "\uFEFF" + text },
		"UTF-16": func(text string) string {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+crlf(text))))
			return string(data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := sample(t)
			for _, file := range []string{manifestName, CardName, marchShelf.IndexName()} {
				edit(t, dir, file, resave)
			}
			verify(t, dir)
		})
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	_, err := Open(filepath.Join(t.TempDir(), "none"))
	wantError(t, err, "no such directory")
	_, err = Open(t.TempDir())
	wantError(t, err, "has no manifest.json")
	for name, c := range map[string]struct {
		change func(string) string
		is     bool
		want   string
	}{
		"another tool's": {become(`{"format": 1}`), false, "another tool's"},
		"cut short":      {func(text string) string { return text[:200] }, true, "manifest.json is damaged: line "},
		"wrong type":     {replace(`"revision": 1`, `"revision": "one"`), true, "manifest.json is damaged"},
		"no files":       {replace(`"files"`, `"flies"`), true, "list of files"},
		"newer":          {become(`{"generator": "fixmine", "format": 7, "files": []}`), true, "reads version 7"},
		"upwards":        {replace(march, "data/../../x"), true, "no place for a file"},
		"absolute":       {replace(march, "/x"), true, "no place for a file"},
		"private":        {replace(march, ".fixmine/x"), true, "no place for a file"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := sample(t)
			edit(t, dir, manifestName, c.change)
			_, err := Open(dir)
			wantError(t, err, c.want)
			if Is(dir) != c.is {
				t.Errorf("Is: want %v", c.is)
			}
		})
	}
}

func TestDamagedFilesAreNamed(t *testing.T) {
	dir := sample(t)
	d := open(t, dir)
	tasks, err := readTasks(d)
	check(t, err)
	edit(t, dir, march, replace("PAR1", "PAR2"))
	edit(t, dir, marchShelf.PackName(), become("version https://git-lfs.github.com/spec/v1\n"))
	edit(t, dir, "snapshots/extra", become("x"))
	check(t, os.Remove(filepath.Join(dir, april)))

	errs := d.CheckFiles()
	if len(errs) != 4 {
		t.Errorf("got %d errors, want 4", len(errs))
	}
	wantError(t, errors.Join(errs...), march+" is damaged", april+" is missing", "git lfs pull", "snapshots/extra is not listed")
	_, err = readTasks(d)
	wantError(t, err, march+" is damaged")
	_, err = d.Snapshot(t.Context(), tasks[0])
	wantError(t, err, marchShelf.PackName())
	tasks[2].SealedCommit = tasks[0].SealedCommit
	_, err = d.Snapshot(t.Context(), tasks[2])
	wantError(t, err, "2026-04.json is damaged")
}

// Predictions for a publication name its tasks this way, for as long as it is used.
func TestAnAliasNeverChanges(t *testing.T) {
	if got := Alias(task.Task{InstanceID: "acme__ruler-1", FixCommit: "abc", Patch: "patch"}); got != "acme__ruler-xe43cc17e831a" {
		t.Error(got)
	}
}

func TestAManifestStreamsAsItDecodes(t *testing.T) {
	path := filepath.Join(t.TempDir(), manifestName)
	testutil.CheckProperty(t, 20, func(r *rapid.T) {
		settings := task.Settings{Recipe: rapid.Make[task.Recipe]().Draw(r, "recipe")}
		settings.Limits = rapid.Make[task.Limits]().Draw(r, "limits")
		text, err := EncodeJSON(Manifest{
			Settings:  settings,
			Published: rapid.Make[*Published]().Draw(r, "published"),
			Dropped:   rapid.Make[[]task.Dropped]().Draw(r, "dropped"),
		}, indent)
		var want Manifest
		check(t, errors.Join(err, os.WriteFile(path, text, 0o644), json.Unmarshal(text, &want)))
		got, err := streamManifest(path)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			r.Fatalf("%v\n%s", err, diff)
		}
	})
}

func TestNamesOf(t *testing.T) {
	for _, c := range []struct{ id, fix, want string }{
		{"a__b-12", "abcdef01", "a__b-12 12 abcdef0 abcdef01"},
		{"a__b-abcdef0", "abcdef0", "a__b-abcdef0 abcdef0"},
		{"plain", "", "plain"},
	} {
		if got := strings.Join(NamesOf(c.id, c.fix), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.id, got, c.want)
		}
	}
}

func TestCloneReplacesOnlyTheDataset(t *testing.T) {
	from := sample(t)
	to := sample(t)
	edit(t, from, ReviewFile, become("reviews"))
	edit(t, to, "data/2020-01.parquet", become("old"))
	edit(t, to, "notes.txt", become("mine"))
	check(t, errors.Join(Clone(from, to), SetRevision(to, 7)))
	d := open(t, to)
	check(t, errors.Join(d.CheckFiles()...))
	if d.Manifest.Revision != 7 || open(t, from).Manifest.Revision != 1 || Private(to) != "" {
		t.Errorf("the clone has revision %d, and the private file %q", d.Manifest.Revision, Private(to))
	}
	check(t, errors.Join(CloneEdits(from, to), Clone(t.TempDir(), to)))
	if Is(to) || Private(to) != ReviewFile || !exists(filepath.Join(to, "notes.txt")) {
		t.Error("cloning no dataset must remove the dataset, and keep the user's files")
	}
}

func TestReservedPlaces(t *testing.T) {
	dir := sample(t)
	out := t.TempDir()
	check(t, os.Symlink(filepath.Join(dir, dataDir), filepath.Join(out, "link")))
	for path, refused := range map[string]bool{
		dir:                       true,
		dir + "/DATA/new":         true,
		dir + "/reviews.jsonl":    true,
		out + "/link/new":         true,
		out + "/link/../images":   true,
		out + "/repo/.git/config": true,
		dir + "/report.html":      false,
		out + "/data/new":         false,
	} {
		if err := CheckOutput(path); usage.Is(err) != refused {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestTasksThatAnotherProgramSavedAreSortedAndChecked(t *testing.T) {
	dir := sample(t)
	want, err := readTasks(open(t, dir))
	check(t, err)
	check(t, parquet.WriteFile(filepath.Join(dir, april), []row{row(want[2])}, columnTags()...))
	resave := func(tasks ...task.Task) ([]task.Task, error) {
		var rows []row
		for _, one := range tasks {
			rows = append(rows, row(one))
		}
		check(t, parquet.WriteFile(filepath.Join(dir, march), rows, columnTags()...))
		return readTasks(open(t, dir))
	}
	got, err := resave(want[1], want[0])
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	wantError(t, open(t, dir).CheckFile(march), "has been saved again")
	for range open(t, dir).Tasks() {
		break // A sequence that went on after this would panic.
	}
	_, err = resave(want[2])
	wantError(t, err, "twice")

	check(t, parquet.WriteFile(filepath.Join(dir, march), []struct{ Repo string }{{"a"}}))
	_, err = readTasks(open(t, dir))
	wantError(t, err, "lacks the column")
}
