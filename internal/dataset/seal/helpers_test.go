package seal_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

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

func capture(t testing.TB, r *gittest.Repo, base, fix string) *seal.Snapshot {
	t.Helper()
	s, err := seal.Capture(t.Context(), r.Open(), base, fix)
	check(t, err)
	return s
}

// stored returns s as it is read back from a pack.
func stored(t *testing.T, s *seal.Snapshot) *seal.Snapshot {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "month.pack")
	check(t, disk.Write(path, func(w io.Writer) error { return seal.WritePack(t.Context(), w, []*seal.Snapshot{s}) }))
	for _, sum := range s.Record().LargeFiles {
		check(t, disk.Write(filepath.Join(dir, sum), func(w io.Writer) error { return s.CopyLargeFile(w, sum) }))
	}
	back, err := openPack(t, path).Snapshot(s.Record(), func(sum string) string { return filepath.Join(dir, sum) })
	check(t, err)
	return back
}

func openPack(t *testing.T, path string) *seal.Pack {
	t.Helper()
	pack, err := seal.OpenPack(t.Context(), path)
	check(t, err)
	t.Cleanup(func() { _ = pack.Close() })
	return pack
}

// eachWay runs test on s, and on s after it was stored.
func eachWay(t *testing.T, s *seal.Snapshot, test func(*testing.T, *seal.Snapshot)) {
	t.Run("captured", func(t *testing.T) { test(t, s) })
	t.Run("stored", func(t *testing.T) { test(t, stored(t, s)) })
}

// at returns a handle for running git in dir.
func at(r *gittest.Repo, dir string) *gittest.Repo {
	other := *r
	other.Dir = dir
	return &other
}

func checkout(t *testing.T, s *seal.Snapshot, patches ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "testbed")
	check(t, s.Checkout(t.Context(), dir, patches...))
	return dir
}

func diff(t *testing.T, r *gittest.Repo, from, to string, paths ...string) string {
	t.Helper()
	out, err := git.Output(t.Context(), r.Dir, nil, append([]string{"diff", "--binary", "--full-index", from, to, "--"}, paths...)...)
	check(t, err)
	return string(out)
}

// files describes each file below dir by its text, outside the top .git.
func files(t *testing.T, dir string) gittest.Files {
	t.Helper()
	found := gittest.Files{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir+"/")
		switch {
		case err != nil:
			return err
		case name == ".git":
			return filepath.SkipDir
		case entry.IsDir():
			return nil
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			found[name] = "-> " + target
			return err
		}
		info, err := entry.Info()
		check(t, err)
		if info.Mode()&0o100 != 0 {
			name += "*"
		}
		data, err := os.ReadFile(path)
		found[name] = string(data)
		return err
	}))
	return found
}

// wantSealed has both git and Check vouch for the checkout in dir.
func wantSealed(t *testing.T, r *gittest.Repo, s *seal.Snapshot, dir string) {
	t.Helper()
	check(t, s.Check(t.Context(), dir))
	sealed := at(r, dir)
	for _, args := range [][]string{{"status", "--porcelain", "--ignored"}, {"fsck", "--strict", "--unreachable"}, {"remote"}, {"reflog"}} {
		if out := sealed.Git(args...); out != "" {
			t.Errorf("git %s printed %q", args[0], out)
		}
	}
	if got := sealed.Git("rev-list", "--all"); got != s.Commit() {
		t.Errorf("commits: got %q, want %s alone", got, s.Commit())
	}
}

func packBytes(t *testing.T, snapshots ...*seal.Snapshot) []byte {
	t.Helper()
	var pack bytes.Buffer
	check(t, seal.WritePack(t.Context(), &pack, snapshots))
	return pack.Bytes()
}
