// Package gittest makes real throwaway repositories for tests, with a clean
// environment and fixed times.
package gittest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/git"
)

// Files maps paths to contents.
type Files map[string]string

// Repo is a repository with a work tree.
type Repo struct {
	Dir string
	// Now dates the next commit. Each commit moves it on by an hour.
	Now time.Time
	// Env is added to the environment of every command, and wins.
	Env []string
	t   testing.TB
}

// New makes an empty repository on the branch main, at noon on 2026-03-01.
func New(t testing.TB) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), Now: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), t: t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Git runs git in the work tree and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := git.Command(r.t.Context(), r.Dir, args...)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+role+"_NAME=Test", "GIT_"+role+"_EMAIL=test@example.com",
			"GIT_"+role+"_DATE="+r.Now.Format(time.RFC3339))
	}
	cmd.Env = append(cmd.Env, r.Env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

// Write puts files in the work tree.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files, commits all of the work tree, ignored files too, and
// returns the commit's id.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--cleanup=verbatim", "--message", message)
	return r.tick()
}

// Merge merges branch into the current one with a merge commit, and returns its id.
func (r *Repo) Merge(branch, message string) string {
	r.t.Helper()
	r.Git("merge", "--quiet", "--no-ff", "--message", message, branch)
	return r.tick()
}

// Open opens the repository as fixmine does, until the test ends.
func (r *Repo) Open() *git.Repo {
	r.t.Helper()
	repo, err := git.Open(r.t.Context(), r.Dir)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = repo.Close() })
	return repo
}

func (r *Repo) tick() string {
	r.t.Helper()
	r.Now = r.Now.Add(time.Hour)
	return r.Git("rev-parse", "HEAD")
}
