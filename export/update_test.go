package export_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/testutil"
)

// rewritten returns the files in opts.Dir that a Write of opts makes or replaces.
func rewritten(t *testing.T, opts options, wantRevision int) (names []string) {
	t.Helper()
	old := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for name := range contents(t, opts.Dir) {
		check(t, os.Chtimes(filepath.Join(opts.Dir, name), old, old))
	}
	wantEqual(t, "revision", wantRevision, write(t, opts).Manifest.Revision)
	for _, name := range slices.Sorted(maps.Keys(contents(t, opts.Dir))) {
		info, err := os.Stat(filepath.Join(opts.Dir, name))
		check(t, err)
		if !info.ModTime().Equal(old) {
			names = append(names, name)
		}
	}
	return names
}

func TestUpdatesTouchOnlyWhatChanged(t *testing.T) {
	opts := sampled(t)
	all := opts.Tasks
	source := opts.Donors
	put(t, opts.Dir, ".fixmine/state", "private")
	opts.Tasks = all[:2]
	write(t, opts)
	put(t, opts.Dir, "notes.txt", "mine")

	opts.Donors = nil
	wantEqual(t, "nothing new", []string(nil), rewritten(t, opts, 1))

	opts.Tasks = all
	opts.Donors = source
	wantEqual(t, "a new month", []string{
		"README.md", "data/2026-04.parquet", "manifest.json", "snapshots/acme__ruler/2026-04.json", "snapshots/acme__ruler/2026-04.pack",
	}, rewritten(t, opts, 2))

	all[0].ProblemStatement = "Said better."
	opts.Donors = nil
	wantEqual(t, "an edit", []string{"data/2026-03.parquet", "manifest.json"}, rewritten(t, opts, 3))

	put(t, opts.Dir, "data/mine.parquet", "mine")
	opts.Tasks = nil
	check(t, export.Write(t.Context(), opts.whole()))
	wantEqual(t, "files left", []string{".fixmine/state", "README.md", "data/mine.parquet", "manifest.json", "notes.txt"},
		slices.Sorted(maps.Keys(contents(t, opts.Dir))))
}

func TestOldSnapshotsOutliveTheirCommits(t *testing.T) {
	testutil.Slow(t)
	_, fresh := history(t)
	fresh.Tasks = fresh.Tasks[1:]
	want := write(t, fresh).Manifest.Files

	_, opts := history(t)
	write(t, opts)
	check(t, os.RemoveAll(opts.Repo))
	opts.Tasks = opts.Tasks[1:]
	wantEqual(t, "hashes", want, write(t, opts).Manifest.Files)
}

func TestWriteMendsDamagedFiles(t *testing.T) {
	testutil.Slow(t)
	_, opts := history(t)
	d := write(t, opts)
	want := contents(t, opts.Dir)
	for name := range d.Manifest.Files {
		put(t, opts.Dir, name, "damaged")
		wantEqual(t, "rewritten", []string{name}, rewritten(t, opts, 1))
	}
	wantEqual(t, "files", want, contents(t, opts.Dir))
}

func TestContentsFetchedLaterAreAdded(t *testing.T) {
	testutil.Slow(t)
	r, opts := history(t)
	var warnings []string
	opts.Warn = func(warning string) { warnings = append(warnings, warning) }
	store := filepath.Join(r.Dir, ".git/lfs")
	check(t, os.Rename(store, store+".away"))
	write(t, opts)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "git lfs fetch") {
		t.Errorf("got warnings %q", warnings)
	}
	wantEqual(t, "still lacking", []string(nil), rewritten(t, opts, 1))

	check(t, os.Rename(store+".away", store))
	warnings = nil
	if names := rewritten(t, opts, 2); !slices.Contains(names, "snapshots/lfs/"+largeSum) || warnings != nil {
		t.Errorf("wrote %q, with warnings %q", names, warnings)
	}
}
