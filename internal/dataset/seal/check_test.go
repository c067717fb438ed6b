package seal_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestCheckFindsEachStrayThing(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{"f": "bug\n", "dir/g": "g\n", ".gitignore": "*.log\n"})
	fix := r.Commit("Fix", gittest.Files{"f": "fixed\n"})
	s := capture(t, r, base, fix)
	runs := func(args ...string) func(*gittest.Repo) { return func(c *gittest.Repo) { c.Git(args...) } }
	writes := func(name, text string) func(*gittest.Repo) {
		return func(c *gittest.Repo) { c.Write(gittest.Files{name: text}) }
	}
	// repack replaces the checkout's pack with one of its commit and of extra.
	repack := func(c *gittest.Repo, extra string) {
		c.Git("update-ref", "refs/extra", extra)
		c.Git("-c", "pack.writeReverseIndex=false", "repack", "-adnq")
		c.Git("update-ref", "-d", "refs/extra")
		check(t, os.RemoveAll(filepath.Join(c.Dir, ".git/packed-refs")))
	}
	for name, c := range map[string]struct {
		spoil func(*gittest.Repo)
		want  string
	}{
		"loose object": {runs("hash-object", "-w", filepath.Join(r.Dir, "f")), ".git/objects/"},
		"packed object": {func(c *gittest.Repo) {
			repack(c, c.Git("hash-object", "-w", filepath.Join(r.Dir, "f")))
		}, "object " + r.Git("rev-parse", fix+":f") + " is not part"},
		"second pack": {func(c *gittest.Repo) {
			r.Git("pack-objects", "--quiet", "--all", filepath.Join(c.Dir, ".git/objects/pack/pack"))
		}, ".git/objects/pack/pack-"},
		"tag":         {runs("tag", "v1"), "refs/tags/v1"},
		"branch":      {runs("-c", "core.logAllRefUpdates=false", "branch", "next"), "refs/heads/next"},
		"packed ref":  {writes(".git/packed-refs", fix+" refs/tags/v1\n"), "packed-refs"},
		"remote":      {runs("remote", "add", "origin", r.Dir), ".git/config"},
		"reflog":      {writes(".git/logs/HEAD", base+" "+fix+" T <t@example.com> 1 +0000\tx\n"), "logs/HEAD"},
		"alternate":   {writes(".git/objects/info/alternates", r.Dir+"/.git/objects\n"), "alternates"},
		"hook":        {writes(".git/hooks/pre-commit", "true\n"), "hooks/pre-commit"},
		"parent":      {runs("commit", "--quiet", "--allow-empty", "--message", "Child"), "refs/heads/main"},
		"changed":     {writes("f", "fix\n"), `"f" is changed`},
		"added":       {writes("dir/answer.log", "x"), `"dir/answer.log" is no part`},
		"nested .git": {writes("dir/.git/HEAD", "x"), `"dir/.git" is no part`},
		"removed":     {func(c *gittest.Repo) { check(t, os.Remove(filepath.Join(c.Dir, "f"))) }, `"f" is changed or missing`},
		"mode":        {func(c *gittest.Repo) { check(t, os.Chmod(filepath.Join(c.Dir, "f"), 0o755)) }, `"f" is changed`},
		"staged":      {runs("update-index", "--chmod=+x", "f"), `"f" is staged`},
		"unstaged":    {runs("rm", "--quiet", "--cached", "f"), "removal of a file is staged"},
		"linked .git": {func(c *gittest.Repo) {
			moved := filepath.Join(t.TempDir(), "git")
			check(t, os.Rename(filepath.Join(c.Dir, ".git"), moved))
			check(t, os.Symlink(moved, filepath.Join(c.Dir, ".git")))
		}, ".git is not a directory"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := checkout(t, s)
			c.spoil(at(r, dir))
			wantError(t, s.Check(t.Context(), dir), c.want)
		})
	}
	wantError(t, s.Check(t.Context(), checkout(t, capture(t, r, fix, fix))), "refs/heads/main")
}
