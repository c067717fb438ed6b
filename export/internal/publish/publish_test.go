package publish

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/review"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSample(t *testing.T) *dataset.Dataset {
	d, err := dataset.Open("../../../internal/dataset/testdata/format1")
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

// stub puts a shell script on PATH in the place of a program.
func stub(t *testing.T, name, script string) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestCommandsAreScrubbed(t *testing.T) {
	const same = ""
	for command, want := range map[string]string{
		"pip install -i https://me:pw@pypi.corp.test/simple x": "pip install -i https://private.invalid/ x",
		"curl https://me:pw@github.com/a?token=x":              "curl https://github.com/a",
		"curl https://npm.pkg.github.com/a":                    "curl https://private.invalid/",
		"git clone git@git.corp.test:a/b":                      "git clone ssh://private.invalid/",
		"npm i https://npm.corp.test/r/@s/a/-/a-1.0.0.tgz":     "npm i https://registry.npmjs.org/@s/a/-/a-1.0.0.tgz",
		"curl http://me:pw@localhost/x":                        "curl http://private.invalid/",
		"pip install file:///srv/x.whl":                        "pip install file:///private",
		"cp /home/ada/x /srv/master/y ./z":                     "cp /private /private ./z",
		"ping db.corp":                                         "ping private.invalid",
		"ping 10.2.3.4":                                        "ping private.invalid",
		"mail ada@corp.test":                                   "mail nobody@private.invalid",
		"API_TOKEN=abc make --password abc":                    "API_TOKEN=withheld make --password withheld",
		"API_TOKEN=$TOKEN make":                                same,
		"git clone git@github.com:a/b.git":                     same,
		"psql postgres://app:app@localhost/app":                same,
		"pip install file:///testbed/x x==1.2.3.4":             same,
		"ls /home/sandbox/x /srv/masterful":                    same,
		"go get m@v1.2.3-beta.rc; serve 0.0.0.0:80":            same,
	} {
		s := NewScrubber([]string{"/srv/master", "/"})
		if got := s.command(command); got != cmp.Or(want, command) || (len(s.Removed()) > 0) != (want != same) {
			t.Errorf("%s\ngot  %s, removing %q\nwant %s", command, got, s.Removed(), cmp.Or(want, command))
		}
	}
}

func TestRecipesAreScrubbed(t *testing.T) {
	s := NewScrubber(nil)
	recipe := task.Recipe{
		Env:        map[string]string{"GOPRIVATE": "a.test", "NPM_TOKEN": "x", "DB": "db.corp", "AUTH_MODE": "none"},
		Dockerfile: "FROM images.corp.test:5000/base\n",
		Services:   []task.Service{{Start: "serve --token abc"}},
	}
	got := s.Settings(task.Settings{Repositories: []task.Settings{{URL: "https://github.com/a/b", Recipe: recipe}}})
	want := task.Settings{Repositories: []task.Settings{{Recipe: task.Recipe{
		Env:        map[string]string{"NPM_TOKEN": "withheld", "DB": "private.invalid", "AUTH_MODE": "none"},
		Dockerfile: "FROM private.invalid/base\n",
		Services:   []task.Service{{Start: "serve --token withheld"}},
	}}}}
	if !reflect.DeepEqual(got, want) || recipe.Env["NPM_TOKEN"] != "x" {
		t.Errorf("got %+v, and the original is now %+v", got, recipe)
	}
	s.text("https://git.acme.test/a")
	if got := s.Dropped(task.Dropped{Subject: "Merge of git.acme.test:a"}).Subject; got != "Merge of private.invalid:a" {
		t.Errorf("a host that was seen in a URL stays in %q", got)
	}
}

func TestAnEmbargoCoversWhatContainsARecentChange(t *testing.T) {
	recent := strings.Repeat("a", 40)
	got := embargo([]task.Dropped{
		{FixCommit: "old", LandedAt: "1"},
		{FixCommit: recent, BaseCommit: "old", LandedAt: "3"},
		{FixCommit: "copy", LandedAt: "1", Reason: task.Duplicate, Detail: "a copy (commit aaaaaaaaaaaa)"},
		{FixCommit: "on the copy", BaseCommit: "copy", LandedAt: "1"},
		{FixCommit: "only a mention", LandedAt: "2", Detail: "(commit aaaaaaaaaaaa)"},
	}, "2")
	if want := map[string]bool{recent: true, "copy": true, "on the copy": true}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAHoldbackNamesTheRejectedFixesThatItCannotHide(t *testing.T) {
	d := openSample(t)
	decisions := review.Decisions{}
	for _, id := range []string{"acme__ruler-1", "acme__ruler-3", "acme__ruler-8"} {
		decisions = decisions.With(review.Decision{InstanceID: id, Verdict: review.Reject})
	}
	h, err := NewHoldback(d, decisions, time.Date(2026, 4, 1, 23, 59, 59, 0, time.UTC), 1)
	check(t, err)
	for _, err := range h.Tasks(d.Tasks(), NewScrubber(nil)) {
		check(t, err)
	}
	if got := h.Exposed(); h.Embargoed != 1 || !slices.Equal(got, []string{"acme__ruler-8", "acme__ruler-1"}) {
		t.Errorf("%d are embargoed, and %q exposed", h.Embargoed, got)
	}
	if !h.Hides(task.Dropped{InstanceID: "acme__ruler-8"}) || h.Hides(task.Dropped{InstanceID: "acme__ruler-9"}) {
		t.Error("only the rejected one of the dropped changes must be hidden")
	}
}

func TestFindingsAreReportedUntilTheyAreAllowed(t *testing.T) {
	// The stub reports a word of a statement, in each file that was unpacked with it.
	stub(t, "gitleaks", `for last; do :; done
grep -rl 'too short' * | sed 's/.*/{"RuleID":"rule","Secret":"one","File":"&","StartLine":1}/' |
	paste -sd, - | sed 's/.*/[&]/' >"${last#*=}"`)
	const id = "7692c3ad3540bb80" // The SHA-256 of "one" starts with it.
	d := openSample(t)
	found, err := Scan(t.Context(), d, nil, t.TempDir())
	if want := id + "  rule in the task acme__ruler-1: problem_statement:1"; !slices.Equal(found, []string{want}) {
		t.Errorf("got %q, %v", found, err)
	}

	master := t.TempDir()
	if _, err := Allow(master, []string{"the-secret"}); !usage.Is(err) || strings.Contains(err.Error(), "the-secret") {
		t.Errorf("a secret in the place of its id: %v", err)
	}
	_, err = Allow(master, []string{id, id})
	check(t, err)
	allowed, err := Allow(master, nil)
	check(t, err)
	if found, err := Scan(t.Context(), d, allowed, t.TempDir()); len(found) > 0 || err != nil {
		t.Errorf("once it is allowed: %q, %v", found, err)
	}
	check(t, os.WriteFile(filepath.Join(master, dataset.AllowFile), []byte("# A comment\nwords"), 0o644))
	_, err = Allow(master, nil)
	if !usage.Is(err) || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a line without an id: %v", err)
	}
}

func TestNothingIsUploadedToTheWrongDataset(t *testing.T) {
	stub(t, "hf", `case $1 in datasets) echo "$INFO" ;; upload) echo "uploaded with $HF_TOKEN" >&2; exit 1 ;; esac`)
	t.Setenv("HF_TOKEN", "dummy")
	check(t, CheckHub("acme/bench"))
	for info, want := range map[string]string{
		`{"private":false}`: "is public on the Hub",
		`{"private":true,"siblings":[{"rfilename":"train.csv"}]}`:                          "holds another dataset",
		`{"private":true,"siblings":[{"rfilename":"README.md"}]}`:                          "uploaded with ***",
		`{"private":true,"siblings":[{"rfilename":"x"},{"rfilename":"snapshots/a.pack"}]}`: "uploaded with ***",
		`a table`: "upgrade it",
	} {
		t.Setenv("INFO", info)
		if err := ToHub(t.Context(), "acme/bench", ".", false, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", info, err, want)
		}
	}
}
