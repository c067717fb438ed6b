package export_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

func publishing(t *testing.T, master options) export.PublishOptions {
	return export.PublishOptions{Dir: write(t, master).Dir, To: filepath.Join(t.TempDir(), "shared"), NoScan: true}
}

func publish(t *testing.T, opts export.PublishOptions) *dataset.Dataset {
	t.Helper()
	_, err := export.Publish(t.Context(), opts)
	check(t, err)
	d, err := dataset.Open(opts.To)
	check(t, err)
	t.Cleanup(func() { _ = d.Close() })
	check(t, errors.Join(d.CheckFiles()...))
	return d
}

// allText returns a dataset's files, its rows and what its snapshots hold.
func allText(t *testing.T, d *dataset.Dataset) string {
	t.Helper()
	text := fmt.Sprint(contents(t, d.Dir), tasksOf(t, d))
	for _, row := range tasksOf(t, d) {
		snapshot, err := d.Snapshot(t.Context(), row)
		check(t, err)
		check(t, snapshot.EachFile(t.Context(), map[string]bool{}, func(_ string, data []byte) error { text += string(data); return nil }))
	}
	return text
}

func wantNone(t *testing.T, text string, private ...string) {
	t.Helper()
	for _, part := range private {
		if strings.Contains(text, part) {
			t.Errorf("%q is published", part)
		}
	}
}

func TestAnEmbargoHoldsTheNewestBack(t *testing.T) {
	master := sampled(t)
	master.Dropped = append(master.Dropped, task.Dropped{InstanceID: "late", FixCommit: "f", LandedAt: "2026-04-02T00:00:00Z", Subject: "A late subject", Reason: task.NoTests})
	opts := publishing(t, master)
	put(t, opts.Dir, ".fixmine/log", "private state")
	put(t, opts.Dir, "reviews.jsonl", `{"instance_id":"x","reviewer":"a reviewer"}`)
	whole := publish(t, opts)

	// The second task is in the month of the first, and so in its pack.
	opts.Now = time.Date(2026, 5, 20, 0, 0, 0, 0, time.UTC)
	opts.EmbargoDays = 60
	d := publish(t, opts)
	text := allText(t, d)
	wantNone(t, text, "LENGTH = 2", "LENGTH = 3", master.Tasks[1].FixCommit, "A late subject", "2026-04", "private state", "a reviewer")
	only := master
	only.Dir = t.TempDir()
	only.Tasks = master.Tasks[:1]
	const pack = "snapshots/acme__ruler/2026-03.pack"
	wantEqual(t, "the pack", write(t, only).Manifest.Files[pack], d.Manifest.Files[pack])
	wantEqual(t, "the canary", whole.Manifest.Published.Canary, regexp.MustCompile(`fixmine canary GUID [-0-9a-f]{36}`).FindString(text))

	opts.EmbargoDays = 600
	if _, err := export.Publish(t.Context(), opts); !errors.Is(err, export.ErrStopped) {
		t.Errorf("with all held back: %v", err)
	}
}

func TestAChangeBuiltOnAnEmbargoedOneIsHeldBack(t *testing.T) {
	master := sampled(t)
	master.Dropped[0].FixCommit = master.Tasks[1].BaseCommit + "-"
	master.Dropped[0].LandedAt = "2026-05-19T00:00:00Z"
	master.Dropped[1].BaseCommit = master.Dropped[0].FixCommit
	master.Dropped[1].FixCommit = master.Tasks[2].BaseCommit
	opts := publishing(t, master)
	opts.Now = time.Date(2026, 5, 20, 0, 0, 0, 0, time.UTC)
	opts.EmbargoDays = 10
	d := publish(t, opts)
	wantEqual(t, "tasks", 1, d.Manifest.Counts.Tasks)

	master.Dropped[1].BaseCommit = ""
	master.Dropped[0].FixCommit = strings.Repeat("a", 40)
	master.Dropped[1].Reason = task.Duplicate
	master.Dropped[1].Detail = "a copy of x (commit aaaaaaaaaaaa), which landed"
	write(t, master)
	d = publish(t, opts)
	wantEqual(t, "tasks beside a copy", 1, d.Manifest.Counts.Tasks)
}

func TestWithheldAnswers(t *testing.T) {
	r, master := history(t)
	const expected = "the fix's own fixture\n"
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(expected)))
	r.Write(gittest.Files{filepath.Join(".git/lfs/objects", sum[:2], sum[2:4], sum): expected})
	last := &master.Tasks[2]
	last.FixCommit = r.Commit("Fix", gittest.Files{"new.png": fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", sum, len(expected))})
	last.HintsText = "a hint"
	last.Evidence = `[{"text":"a quote"}]`
	opts := publishing(t, master)
	if text := allText(t, publish(t, opts)); !strings.Contains(text, expected) {
		t.Fatal("the fixture is not in a whole publication")
	}
	opts.WithholdAnswers = true
	d := publish(t, opts)
	text := allText(t, d)
	wantNone(t, text, expected, sum, "LENGTH = 3", "LENGTH >= 3", "a hint", "a quote", "test_x.py", "example.com/1", "acme__ruler-1", "Mend the README", "diff --git")
	for i, row := range tasksOf(t, d) {
		wantNone(t, text, master.Tasks[i].FixCommit[:12])
		wantEqual(t, "id", dataset.Alias(master.Tasks[i]), row.InstanceID)
	}
	if !strings.Contains(text, largeContents) || d.CheckAnswers() == nil {
		t.Error("the base's own large file is missing, or the answers seem to be there")
	}
}

func TestPrivateMetadataIsLeftOut(t *testing.T) {
	master := sampled(t)
	recipe := task.Recipe{
		Install: []string{"pip install -i https://me:hunter22@pypi.corp.test/simple --trusted-host pypi.corp.test /home/ada/wheels", "API_TOKEN=s3cr3t x",
			"export GOPROXY=go.acme.corp,direct; git clone me@10.2.3.4:a/b; curl -H 'PRIVATE-TOKEN: s3cr3t' files.acme.net/x; pip install x==1.2.3.4"},
		Env:   map[string]string{"GOPRIVATE": "git.corp.test", "NPM_TOKEN": "t0k3n", "SIGNING_KEY": "t0k3n", "Z_HOST": "nexus.acme.net", "AUTH_MODE": "none", "INDEX_FILE": "testdata/index.json", "DATABASE_URL": "postgres://app:app@localhost/app"},
		Image: "images.corp.test:5000/base", Dockerfile: "FROM mirror.corp.test/debian\n",
	}
	master.Settings.URL = "git@git.corp.test:a/b"
	master.Settings.TrackerURL = "https://git.corp.test/a/b"
	master.Settings.Recipe = recipe
	master.Dropped[0].Subject = "Merge branch 'x' of git.corp.test:a/b from ada@corp.test, at https://git.corp.test/a in " + master.Dir
	env, _ := json.Marshal(task.Environment{Overrides: recipe, Install: recipe.Install, Image: recipe.Image,
		Dependencies: []string{"example.com/m@v1.2.3-beta.rc", "left-pad@1.3.0", "x @ file:///srv/wheels/x.whl", "y @ git+https://github.com/a/y@abc"},
		Locks:        map[string]string{"lock": `{"resolved": "https://npm.corp.test/repo/@s/a/-/a-1.0.0.tgz", "email": "ada@corp.test", "url": "git@github.com:a/b.git"}`}})
	master.Tasks[0].Environment = string(env)
	master.Tasks[0].SetEvidence([]task.Evidence{{Flag: task.FlagAICoauthored, Text: "Co-authored-by: Bot <bot@corp.test>"}})
	opts := publishing(t, master)
	warnings := ""
	opts.Warn = func(warning string) { warnings += warning }
	text := allText(t, publish(t, opts))
	wantNone(t, text, "corp.test", "acme.corp", "acme.net", "10.2.3.4", "hunter22", "s3cr3t", "t0k3n", "/home/ada", "/srv/wheels", master.Dir)
	for _, kept := range []string{`"AUTH_MODE":"none"`, "testdata/index.json", "x==1.2.3.4", "postgres://app:app@localhost/app", "m@v1.2.3-beta.rc", "left-pad@1.3.0", "github.com/a/y@abc", "git@github.com:a/b.git", "registry.npmjs.org/@s/a/-/a-1.0.0.tgz", "GOPRIVATE, NPM_TOKEN"} {
		if !strings.Contains(text+warnings, kept) {
			t.Errorf("%q is lost", kept)
		}
	}
}

func TestPublishingAsksAndRefuses(t *testing.T) {
	master := sampled(t)
	master.Tasks[1].License = ""
	opts := publishing(t, master)
	opts.Public = true
	_, err := export.Publish(t.Context(), opts)
	wantError(t, err, "No licence is known for acme/ruler")
	opts.Confirm = func(string) bool { return true }
	publish(t, opts)

	master.Dir = t.TempDir()
	busy := t.TempDir()
	used := opts.To
	put(t, used, ".fixmine/runs/gold/patch.diff", "the answer")
	put(t, busy, "notes.txt", "mine")
	for _, opts.To = range []string{write(t, master).Dir, busy, used, opts.Dir, opts.Dir + "/sub", "", "s3://bucket", "hf://name", "hf://--x/y"} {
		if _, err := export.Publish(t.Context(), opts); !usage.Is(err) {
			t.Errorf("to %q: %v", opts.To, err)
		}
	}
}
