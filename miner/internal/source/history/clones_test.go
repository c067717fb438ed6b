package history_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// clone returns the path of a clone made over git's transport.
func (p *project) clone(flags ...string) string {
	dir := filepath.Join(p.t.TempDir(), "clone")
	p.Git(append([]string{"clone", "--quiet", "file://" + p.Dir, dir}, flags...)...)
	return dir
}

// state records the times of all under the directories, and the bytes of each file.
func state(t *testing.T, dirs ...string) map[string]string {
	t.Helper()
	entries := map[string]string{}
	for _, dir := range dirs {
		err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			var data []byte
			if info.Mode().IsRegular() {
				data, err = os.ReadFile(path)
			}
			entries[path] = fmt.Sprintf("%v %x", info.ModTime(), sha256.Sum256(data))
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return entries
}

func TestEveryKindOfCloneIsReadAndLeftAlone(t *testing.T) {
	testutil.Slow(t)
	t.Parallel()
	p := newProject(t, gittest.Files{"pkg/x.go": "old\n"})
	p.Commit("Fix x", gittest.Files{"pkg/x.go": "caf\xe9\n", "pkg/x_test.go": "test\n"})
	p.pullRequest("main", "y", "Fix y (#1)")
	want := p.mine(task.Settings{})

	shared := filepath.Join(t.TempDir(), "shared")
	linked := filepath.Join(t.TempDir(), "linked")
	p.Git("clone", "--quiet", "--shared", ".", shared)
	p.Git("worktree", "add", "--quiet", "--detach", linked)
	dirs := []string{p.clone("--bare"), p.clone("--sparse"), p.clone("--depth=3"), shared, linked, p.Dir, filepath.Join(p.Dir, "pkg")}
	p.Write(gittest.Files{"pkg/x.go": "dirty\n", ".gitattributes": "* -diff\n"})
	p.Git("config", "diff.noprefix", "true")
	p.Git("replace", "--graft", "HEAD")

	before := state(t, dirs...)
	for _, dir := range dirs {
		got, err := mineAt(t, dir, task.Settings{})
		if err != nil {
			t.Errorf("%s: %v", dir, err)
		}
		equal(t, dir, got, want)
	}
	equal(t, "the repositories", state(t, dirs...), before)
}

func TestIncompleteClonesNameTheRemedy(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{"x.go": "old\n"})
	p.fix("Fix x", "x")
	p.Git("config", "uploadpack.allowFilter", "true")
	sha256Dir := t.TempDir()
	p.Git("init", "--quiet", "--object-format=sha256", sha256Dir)
	for dir, want := range map[string]string{
		p.clone("--depth=1"):                    "history ends at 2026-03-02, after --since 2026-03-01: this is a shallow clone; run `git fetch --unshallow`",
		p.clone("--bare", "--filter=blob:none"): "this is a partial clone",
		p.clone("--bare", "--filter=tree:0"):    "this is a partial clone",
		sha256Dir:                               "git fast-export",
	} {
		before := state(t, dir)
		if _, err := mineAt(t, dir, task.Settings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		equal(t, "the repository", state(t, dir), before)
	}
}

func TestWhichBranchIsMined(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.branch("stable", "main")
	onStable := p.fix("Fix a", "a")
	p.checkout("main")
	clone := &project{Repo: gittest.New(t), t: t}
	clone.Dir = p.clone()
	fetched := p.fix("Fix b", "b")
	clone.Git("fetch", "--quiet")
	clone.branch("work", "origin/main")
	local := clone.fix("Fix c", "c")

	clone.expect(task.Settings{}, outcomes{fetched: candidate})
	clone.expect(task.Settings{Ref: "stable"}, outcomes{onStable: candidate})
	var warning string
	opts := miner.Options{Repo: clone.Dir, Settings: task.Settings{Since: since}, Warn: func(line string) { warning = line }}
	if _, err := miner.Mine(t.Context(), opts); err != nil || !strings.Contains(warning, "--ref HEAD") {
		t.Errorf("got %v and the warning %q", err, warning)
	}
	clone.Git("branch", "--force", "main", "work")
	clone.expect(task.Settings{}, outcomes{fetched: candidate, local: candidate})
}

func TestNameOfAClone(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	withOrigin := p.clone()
	odd := filepath.Join(t.TempDir(), "my lib.git")
	p.Git("-C", withOrigin, "remote", "set-url", "origin", "work-alias:acme/lib.git")
	p.Git("clone", "--quiet", "--bare", ".", odd)
	for source, want := range map[string]string{
		withOrigin: "acme/lib",
		p.clone():  "local/clone",
		odd:        "local/my-lib",
	} {
		if got, err := git.Name(t.Context(), source); got != want || err != nil {
			t.Errorf("Name(%q) = %q, %v, want %q", source, got, err, want)
		}
	}
}
