package seal_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

const lfsAttributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

func pointerTo(contents string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(contents)), len(contents))
}

func lfsObject(contents string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(contents)))
	return filepath.Join("lfs/objects", sum[:2], sum[2:4], sum)
}

func submodule(r *gittest.Repo, args ...string) {
	r.Git(append([]string{"-c", "protocol.file.allow=always", "submodule", "--quiet"}, args...)...)
}

func wantFiles(t *testing.T, dir string, want gittest.Files) {
	t.Helper()
	got := files(t, dir)
	for name := range got {
		if base := filepath.Base(name); base == ".gitmodules" || base == ".gitattributes" {
			delete(got, name)
		}
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("files (-want +got):\n%s", d)
	}
}

func wantWarning(t *testing.T, s *seal.Snapshot, command string) {
	t.Helper()
	if got := s.Warnings(); len(got) != 1 || !strings.Contains(got[0], command) {
		t.Errorf("got warnings %q, want one with %q", got, command)
	}
}

func TestSubmodules(t *testing.T) {
	testutil.Slow(t)
	inner := gittest.New(t)
	lib := gittest.New(t)
	r := gittest.New(t)
	inner.Commit("Inner", gittest.Files{"inner.c": "inner\n", ".gitattributes": lfsAttributes, "table.bin": pointerTo("table")})
	submodule(lib, "add", inner.Dir, "deps/inner")
	lib.Commit("Old", gittest.Files{"lib.c": "old\n", "gone.c": "gone\n"})
	submodule(r, "add", lib.Dir, "vendor/the lib")
	submodule(r, "update", "--init", "--recursive")
	r.Write(gittest.Files{".git/modules/vendor/the lib/modules/deps/inner/" + lfsObject("table"): "table"})
	base := r.Commit("Base", nil)
	checkedOut := at(r, filepath.Join(r.Dir, "vendor/the lib"))
	checkedOut.Git("rm", "--quiet", "gone.c")
	checkedOut.Commit("New", gittest.Files{"lib.c": "new\n"})
	fix := r.Commit("Bump", nil)
	// Only .git/modules has the contents now.
	submodule(r, "deinit", "--all", "--force")

	eachWay(t, capture(t, r, base, fix), func(t *testing.T, s *seal.Snapshot) {
		if got := s.Warnings(); got != nil {
			t.Errorf("got warnings %q", got)
		}
		dir := checkout(t, s)
		wantSealed(t, r, s, dir)
		wantFiles(t, filepath.Join(dir, "vendor"), gittest.Files{
			"the lib/lib.c": "old\n", "the lib/gone.c": "gone\n", "the lib/deps/inner/inner.c": "inner\n", "the lib/deps/inner/table.bin": "table",
		})
		wantFiles(t, filepath.Join(checkout(t, s, diff(t, r, base, fix)), "vendor"), gittest.Files{
			"the lib/lib.c": "new\n", "the lib/deps/inner/inner.c": "inner\n", "the lib/deps/inner/table.bin": "table",
		})
	})

	clone := at(r, t.TempDir())
	clone.Git("clone", "--quiet", r.Dir, ".")
	eachWay(t, capture(t, clone, base, fix), func(t *testing.T, s *seal.Snapshot) {
		wantWarning(t, s, "git submodule update --init --recursive")
		dir := checkout(t, s)
		wantSealed(t, r, s, dir)
		wantFiles(t, dir, gittest.Files{})
	})
}

func TestSubmoduleThatTheFixAdds(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{"f": "f\n"})
	// A clone made in place keeps its objects in its own .git.
	r.Git("init", "--quiet", "sub")
	at(r, filepath.Join(r.Dir, "sub")).Commit("Sub", gittest.Files{"answer": "42\n"})
	fix := r.Commit("Fix", nil)
	eachWay(t, capture(t, r, base, fix), func(t *testing.T, s *seal.Snapshot) {
		dir := checkout(t, s)
		wantSealed(t, r, s, dir)
		wantFiles(t, dir, gittest.Files{"f": "f\n"})
		wantFiles(t, checkout(t, s, diff(t, r, base, fix)), gittest.Files{"f": "f\n", "sub/answer": "42\n"})
	})
}

func TestLargeFiles(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{
		".gitattributes": lfsAttributes, "a b.bin": pointerTo("old"), "plain.bin": "never converted", "fixture.txt": pointerTo("old"),
	})
	fix := r.Commit("Fix", gittest.Files{"a b.bin": pointerTo("new")})
	patch := diff(t, r, base, fix)
	want := func(large string) gittest.Files {
		return gittest.Files{"a b.bin": large, "plain.bin": "never converted", "fixture.txt": pointerTo("old")}
	}

	// The work tree has the fix's contents, which are of the size of the base's.
	r.Write(gittest.Files{"a b.bin": "new"})
	eachWay(t, capture(t, r, base, fix), func(t *testing.T, s *seal.Snapshot) {
		wantWarning(t, s, "git lfs fetch --all")
		wantFiles(t, checkout(t, s), want(pointerTo("old")))
		wantFiles(t, checkout(t, s, patch), want("new"))
	})

	r.Write(gittest.Files{".git/" + lfsObject("old"): "old"})
	eachWay(t, capture(t, r, base, fix), func(t *testing.T, s *seal.Snapshot) {
		dir := checkout(t, s)
		wantSealed(t, r, s, dir)
		at(r, dir).Git("reset", "--quiet", "--hard")
		wantFiles(t, dir, want("old"))
	})

	r.Write(gittest.Files{".git/" + lfsObject("old"): "odd"})
	wantError(t, capture(t, r, base, fix).Checkout(t.Context(), t.TempDir()), "damaged")
}

func TestRealGitLFS(t *testing.T) {
	testutil.NeedProgram(t, "git-lfs")
	r := gittest.New(t)
	r.Git("lfs", "install", "--local", "--skip-repo")
	base := r.Commit("Base", gittest.Files{".gitattributes": lfsAttributes, "model.bin": "weights", "empty.bin": ""})
	if stored := r.Git("cat-file", "blob", "HEAD:model.bin"); stored+"\n" != pointerTo("weights") {
		t.Fatalf("git-lfs stored %q", stored)
	}
	check(t, os.Remove(filepath.Join(r.Dir, "model.bin")))
	s := capture(t, r, base, base)
	dir := checkout(t, s)
	wantSealed(t, r, s, dir)
	wantFiles(t, dir, gittest.Files{"model.bin": "weights", "empty.bin": ""})
}
