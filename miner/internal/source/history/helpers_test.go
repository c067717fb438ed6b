package history_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

const since = "2026-03-01T00:00:00Z"

// project is a history whose first commit is long before the window.
type project struct {
	*gittest.Repo
	t    *testing.T
	root string
}

func newProject(t *testing.T, files gittest.Files) *project {
	t.Helper()
	p := &project{Repo: gittest.New(t), t: t}
	p.on("2024-01-01")
	p.Write(files)
	p.root = p.Commit("Start", gittest.Files{"README.md": "A project.\n"})
	p.on("2026-03-02")
	return p
}

// on sets the clock to the start of a day, or to an RFC 3339 time.
func (p *project) on(date string) {
	p.t.Helper()
	if len(date) == len(time.DateOnly) {
		date += "T00:00:00Z"
	}
	var err error
	if p.Now, err = time.Parse(time.RFC3339, date); err != nil {
		p.t.Fatal(err)
	}
}

// fix commits a source file and its test.
func (p *project) fix(message, name string) string {
	return p.Commit(message, gittest.Files{name + ".go": "package " + name + "\n", name + "_test.go": "package " + name + "\n"})
}

func (p *project) branch(name, from string) { p.Git("checkout", "--quiet", "-b", name, from) }

func (p *project) checkout(name string) { p.Git("checkout", "--quiet", name) }

// land merges branch into target.
func (p *project) land(branch, target, message string) string {
	p.checkout(target)
	return p.Merge(branch, message)
}

// pullRequest lands a fix on target by way of a branch.
func (p *project) pullRequest(target, name, message string) string {
	p.branch("fix-"+name, target)
	p.fix("Fix "+name, name)
	return p.land("fix-"+name, target, message)
}

// do runs a git command that commits, and returns the new HEAD.
func (p *project) do(args ...string) string {
	p.Git(args...)
	p.Now = p.Now.Add(time.Hour)
	return p.Git("rev-parse", "HEAD")
}

func (p *project) mine(settings task.Settings) []task.Change {
	p.t.Helper()
	changes, err := mineAt(p.t, p.Dir, settings)
	if err != nil {
		p.t.Fatal(err)
	}
	return changes
}

func mineAt(t *testing.T, dir string, settings task.Settings) ([]task.Change, error) {
	settings.Repo = cmp.Or(settings.Repo, "acme/lib")
	settings.Since = cmp.Or(settings.Since, since)
	return miner.Mine(t.Context(), miner.Options{Repo: dir, Settings: settings})
}

// outcomes maps fix commits to their reasons.
type outcomes map[string]task.Reason

const candidate task.Reason = ""

// expect checks that the window holds exactly want, and returns it by fix commit.
func (p *project) expect(settings task.Settings, want outcomes) map[string]task.Change {
	p.t.Helper()
	got := outcomes{}
	byFix := map[string]task.Change{}
	changes := p.mine(settings)
	for _, c := range changes {
		got[c.Task.FixCommit] = c.Reason
		byFix[c.Task.FixCommit] = c
		if (c.Reason == "") != (c.Detail == "") || c.Subject == "" {
			p.t.Errorf("%q has reason %q and detail %q", c.Subject, c.Reason, c.Detail)
		}
	}
	if len(changes) != len(got) || !slices.IsSortedFunc(changes, func(a, b task.Change) int { return cmp.Compare(a.Task.LandedAt, b.Task.LandedAt) }) {
		p.t.Error("the changes repeat, or are out of order")
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		p.t.Fatalf("changes (-want +got):\n%s\n%s", diff, p.Git("log", "--graph", "--oneline"))
	}
	return byFix
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
