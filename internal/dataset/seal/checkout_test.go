package seal_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

// awkward makes a history whose base and fix hold what archives and naive
// patches get wrong.
func awkward(t *testing.T) (r *gittest.Repo, base, fix string) {
	r = gittest.New(t)
	r.Commit("Start", gittest.Files{"past.txt": "only in the past\n"})
	r.Git("rm", "--quiet", "past.txt")
	r.Write(gittest.Files{
		".gitignore":      "*.log\n",
		".gitattributes":  "tests export-ignore\n*.bat text eol=crlf\nversion.txt export-subst ident\n",
		"kept.log":        "tracked, though ignored\n",
		"tests/a_test.go": "package a\n",
		"run.bat":         "one\r\ntwo\r\n",
		"dos.txt":         "one\r\ntwo\r\n",
		"version.txt":     "$Format:%H$ $Id$\n",
		"café.md":         "caf\xe9",
		"a b/c.md":        "same\n",
		"-rf":             "same\n",
		"new\nline\\\"":   "",
		"tool":            "#!/bin/sh\n",
		"image.bin":       "\x00\x01\x02",
	})
	if runtime.GOOS == "linux" {
		r.Write(gittest.Files{"latin\xe9/x": "x"})
	}
	check(t, os.Chmod(filepath.Join(r.Dir, "tool"), 0o755))
	check(t, os.Symlink("../nowhere", filepath.Join(r.Dir, "link")))
	base = r.Commit("Base", nil)
	r.Git("mv", "a b/c.md", "moved.md")
	r.Git("rm", "--quiet", "link")
	check(t, os.Chmod(filepath.Join(r.Dir, "tool"), 0o644))
	fix = r.Commit("Fix", gittest.Files{
		"tests/a_test.go": "package a // the answer\n", "run.bat": "one\r\n2\r\n", "dos.txt": "one\r\n2 \r\n",
		"image.bin": "\x00\xff", "link/file": "now a directory\n", "new.log": "ignored too\n",
	})
	r.Git("tag", "v1")
	return r, base, fix
}

func plainClone(t *testing.T, r *gittest.Repo, commit string) gittest.Files {
	clone := at(r, t.TempDir())
	clone.Git("clone", "--quiet", "--no-checkout", "--no-hardlinks", r.Dir, ".")
	clone.Git("checkout", "--quiet", commit)
	return files(t, clone.Dir)
}

func TestCheckoutIsAPlainCloneWithoutHistory(t *testing.T) {
	r, base, fix := awkward(t)
	eachWay(t, capture(t, r, base, fix), func(t *testing.T, s *seal.Snapshot) {
		dir := checkout(t, s)
		wantSealed(t, r, s, dir)
		if d := cmp.Diff(plainClone(t, r, base), files(t, dir)); d != "" {
			t.Errorf("work tree (-clone +checkout):\n%s", d)
		}
		got := at(r, dir).Git("rev-parse", "HEAD^{tree}")
		if want := r.Git("rev-parse", base+"^{tree}"); got != want {
			t.Errorf("tree: got %s, want %s", got, want)
		}
		for name, text := range files(t, filepath.Join(dir, ".git")) {
			for _, trace := range []string{base, fix, r.Dir, dir, os.TempDir() + "/"} {
				if strings.Contains(text, trace) {
					t.Errorf(".git/%s holds %q", name, trace)
				}
			}
		}
	})
}

func TestSealedCommitNeverChanges(t *testing.T) {
	r := gittest.New(t)
	empty := r.Commit("Nothing", nil)
	s := capture(t, r, empty, empty)
	dir := checkout(t, s)
	wantSealed(t, r, s, dir)
	want := "tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n" +
		"author Developer <developer@example.com> 946684800 +0000\n" +
		"committer Developer <developer@example.com> 946684800 +0000\n\nInitial commit"
	if got := at(r, dir).Git("cat-file", "commit", "HEAD"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPatchesGiveTheFix(t *testing.T) {
	r, base, fix := awkward(t)
	s := capture(t, r, base, fix)
	tests := diff(t, r, base, fix, "tests")
	rest := strings.Replace(diff(t, r, base, fix), tests, "", 1)
	for _, patches := range [][]string{{tests, rest}, {rest, "", tests}} {
		tree, err := s.Tree(t.Context(), patches...)
		if want := r.Git("rev-parse", fix+"^{tree}"); err != nil || tree != want {
			t.Errorf("tree: got %s, %v; want %s", tree, err, want)
		}
		dir := checkout(t, s, patches...)
		if d := cmp.Diff(plainClone(t, r, fix), files(t, dir)); d != "" {
			t.Errorf("work tree (-clone +checkout):\n%s", d)
		}
		if head := at(r, dir).Git("rev-parse", "HEAD"); head != s.Commit() {
			t.Errorf("HEAD moved to %s", head)
		}
	}
}

func TestBadPatches(t *testing.T) {
	r := gittest.New(t)
	outside := t.TempDir()
	check(t, os.Symlink(outside, filepath.Join(r.Dir, "link")))
	base := r.Commit("Base", gittest.Files{"f": "a\nb\nc\n"})
	s := capture(t, r, base, base)
	add := func(name string) string {
		return fmt.Sprintf("diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+x\n", name)
	}
	fuzzy := "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n other\n-b\n+B\n c\n"
	for name, patch := range map[string]string{
		"needs fuzz": fuzzy, "half applies": add("g") + fuzzy, "prose": "I fixed it.\n", "cut short": fuzzy[:40],
		"into .git": add(".git/hooks/post-checkout"), "upwards": add("../x"), "through a link": add("link/x"),
	} {
		dest := filepath.Join(outside, "testbed")
		if err := s.Checkout(t.Context(), dest, patch); !errors.Is(err, seal.ErrPatch) {
			t.Errorf("%s: got %v, want ErrPatch", name, err)
		}
		if left, _ := os.ReadDir(outside); len(left) > 0 {
			t.Fatalf("%s: left %v", name, left)
		}
	}
}

func TestCheckoutKeepsWhatIsThere(t *testing.T) {
	r, base, _ := awkward(t)
	s := capture(t, r, base, base)
	used := at(r, t.TempDir())
	used.Write(gittest.Files{"notes": "mine"})
	wantError(t, s.Checkout(t.Context(), used.Dir), "not empty")
	wantError(t, s.Checkout(t.Context(), filepath.Join(used.Dir, "notes")), "give a new or empty directory")
	if d := cmp.Diff(gittest.Files{"notes": "mine"}, files(t, used.Dir)); d != "" {
		t.Error(d)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	empty := t.TempDir()
	if err := s.Checkout(ctx, empty); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	check(t, os.Remove(empty))
}

func TestConcurrentUseLeavesTheSourceAlone(t *testing.T) {
	testutil.Slow(t)
	r, base, fix := awkward(t)
	patch := diff(t, r, base, fix)
	long := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	eachFile := func(visit func(path string, info fs.FileInfo)) {
		check(t, filepath.Walk(filepath.Join(r.Dir, ".git"), func(path string, info fs.FileInfo, err error) error {
			visit(path, info)
			return err
		}))
	}
	eachFile(func(path string, _ fs.FileInfo) { check(t, os.Chtimes(path, long, long)) })
	s := capture(t, r, base, fix)
	var group errgroup.Group
	for range 4 {
		dest := t.TempDir()
		group.Go(func() error { return s.Checkout(t.Context(), dest, patch) })
	}
	_, err := s.Tree(t.Context(), patch)
	check(t, errors.Join(err, group.Wait()))
	packBytes(t, s)
	eachFile(func(path string, info fs.FileInfo) {
		if !info.ModTime().Equal(long) {
			t.Errorf("%s was touched", path)
		}
	})
}

func TestPartialCloneNamesTheRemedy(t *testing.T) {
	r, base, _ := awkward(t)
	r.Git("config", "uploadpack.allowFilter", "true")
	clone := at(r, t.TempDir())
	clone.Git("clone", "--quiet", "--bare", "--filter=blob:none", "file://"+r.Dir, ".")
	s, err := seal.Capture(t.Context(), clone.Open(), base, base)
	if err == nil {
		err = s.Checkout(t.Context(), t.TempDir())
	}
	wantError(t, err, "partial clone")
}

func TestADraftGivesAPatchThatAppliesToTheBase(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{".gitignore": "*.log\n", "a.txt": "one word\n", "b.txt": "words\n"})
	s := capture(t, r, base, base)
	r.Write(gittest.Files{"latin.txt": "caf\xe9\n"})
	check(t, os.Symlink("a.txt", filepath.Join(r.Dir, "link")))
	root, err := os.OpenRoot(r.Dir)
	check(t, err)
	defer root.Close()
	var patch string
	check(t, s.Draft(t.Context(), func(d *seal.Draft) error {
		loaded, err := d.Load()
		check(t, err)
		if text, err := d.Text(loaded["a.txt"]); text != "one word\n" {
			t.Errorf("got the text %q, %v", text, err)
		}
		for word, want := range map[string]string{"word": "a.txt", "absent": ""} {
			if names, err := d.Mentioning(s.Record().Tree, word); strings.Join(names, " ") != want || err != nil {
				t.Errorf("%s is mentioned in %q, %v", word, names, err)
			}
		}
		ignored, err := d.Ignored(loaded, []string{":x.log", "latin.txt"})
		if d := cmp.Diff(map[string]bool{":x.log": true}, ignored); d != "" || err != nil {
			t.Errorf("ignored: %v\n%s", err, d)
		}
		changed, err := d.WithText(loaded["a.txt"], "two\n")
		check(t, errors.Join(err, d.Set(seal.Files{"a.txt": changed, "b.txt": {}}), d.Take(root, []string{"latin.txt", "link"})))
		patch, err = d.Patch()
		return err
	}))
	if !utf8.ValidString(patch) || !strings.Contains(patch, "\n+two\n") {
		t.Errorf("only the file that is not UTF-8 must be binary:\n%s", patch)
	}
	want := gittest.Files{".gitignore": "*.log\n", "a.txt": "two\n", "latin.txt": "caf\xe9\n", "link": "-> a.txt"}
	wantFiles(t, checkout(t, s, patch), want)
}

func TestStrippedFilesLeaveNoTrace(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{"f": "f\n", "notes/deep/AGENTS.md": "advice\n"})
	dir := checkout(t, capture(t, r, base, base))
	check(t, seal.Strip(t.Context(), dir, func(name string) bool { return strings.HasSuffix(name, ".md") }))
	stripped := at(r, dir)
	objects := stripped.Git("cat-file", "--batch-all-objects", "--batch")
	_, err := os.Stat(filepath.Join(dir, "notes"))
	if status := stripped.Git("status", "--porcelain"); status != "" || err == nil || strings.Contains(objects, "advice") {
		t.Errorf("status %q, directory %v, objects:\n%s", status, err, objects)
	}
	wantFiles(t, dir, gittest.Files{"f": "f\n"})
}
