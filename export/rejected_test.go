package export_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

func verdict(id, verdict string) string {
	return `{"format":1,"instance_id":"` + id + `","reviewer":"me","verdict":"` + verdict + `"}` + "\n"
}

// The reviews are written after the dataset, so its rows know nothing of them.
func TestARejectedTaskIsNotConverted(t *testing.T) {
	master := sampled(t)
	dir := write(t, master).Dir
	put(t, dir, "reviews.jsonl", verdict("acme__ruler-2", "reject"))
	var warnings []string
	opts := export.ConvertOptions{
		Dir: dir, Format: "jsonl", To: filepath.Join(t.TempDir(), "tasks"),
		Warn: func(text string) { warnings = append(warnings, text) },
	}
	count, err := export.Convert(t.Context(), opts)
	check(t, err)
	wantEqual(t, "tasks", 2, count)
	wantNone(t, contents(t, filepath.Dir(opts.To))["tasks"], "acme__ruler-2")
	wantEqual(t, "warnings", []string{"1 task that a reviewer has rejected is left out"}, warnings)

	opts.IDs = []string{"1", "2"}
	_, err = export.Convert(t.Context(), opts)
	wantError(t, err, "a reviewer has rejected acme__ruler-2")

	put(t, dir, "reviews.jsonl", verdict("acme__ruler-2", "reject")+verdict("acme__ruler-2", "accept"))
	count, err = export.Convert(t.Context(), opts)
	check(t, err)
	wantEqual(t, "tasks once the decision is taken back", 2, count)
}

func TestARejectedTaskIsNotPublished(t *testing.T) {
	master := sampled(t)
	last := &master.Tasks[2]
	last.ImageAssets = []string{fmt.Sprintf("images/%x.png", sha256.Sum256([]byte("a customer's face")))}
	master.Images = fstest.MapFS{last.ImageAssets[0]: {Data: []byte("a customer's face")}}
	master.Dropped[1].Reason = task.Duplicate
	master.Dropped[1].Detail = fmt.Sprintf("a copy of x (commit %.12s)", last.FixCommit)
	master.Dropped[0].LandedAt = "2026-04-02T00:00:00Z"
	opts := publishing(t, master)
	var warnings string
	opts.Warn = func(text string) { warnings += text + "\n" }

	put(t, opts.Dir, "reviews.jsonl", verdict(last.InstanceID, "reject")+verdict(master.Dropped[0].InstanceID, "reject"))
	d := publish(t, opts)
	text := allText(t, d)
	wantEqual(t, "tasks", 2, d.Manifest.Counts.Tasks)
	wantNone(t, text, last.InstanceID, "LENGTH = 3", "2026-04", "a customer's face", master.Dropped[0].Subject, master.Dropped[1].Subject)
	wantEqual(t, "warnings", "1 task that a reviewer has rejected is left out\n", warnings)

	put(t, opts.Dir, "reviews.jsonl", verdict("acme__ruler-1", "reject"))
	publish(t, opts)
	if !strings.Contains(warnings, "later tasks hold the fix and the tests of the rejected acme__ruler-1") {
		t.Errorf("nothing says that later snapshots hold the fix:\n%s", warnings)
	}
}

func TestARejectionOutlivesTheLossOfItsFile(t *testing.T) {
	master := sampled(t)
	master.Tasks[0].AddFlag(task.FlagRejected)
	opts := export.ConvertOptions{Dir: write(t, master).Dir, Format: "parquet", To: filepath.Join(t.TempDir(), "tasks")}
	count, err := export.Convert(t.Context(), opts)
	check(t, err)
	wantEqual(t, "tasks of a copy without reviews", 2, count)

	put(t, opts.Dir, "reviews.jsonl", "")
	count, err = export.Convert(t.Context(), opts)
	check(t, err)
	wantEqual(t, "tasks once the line is removed", 3, count)
}

func TestAnOutputReplacesOnlyItsOwn(t *testing.T) {
	master := sampled(t)
	opts := publishing(t, master)
	other := master
	other.Dir = filepath.Join(t.TempDir(), "other")
	other.Settings.Repo = "acme/other"
	write(t, other)

	out := t.TempDir()
	put(t, out, "mine/README.md", "my own words")
	put(t, out, "deep/er/file", "mine")
	put(t, out, "repo/.git/refs/heads/main", "0")
	check(t, os.Symlink(filepath.Join(out, "deep/er"), filepath.Join(out, "link")))
	check(t, os.Symlink(filepath.Join(other.Dir, "data"), filepath.Join(out, "data")))
	for name, from := range map[string]string{"theirs": other.Dir, "edited": opts.Dir} {
		_, err := export.Publish(t.Context(), export.PublishOptions{Dir: from, To: filepath.Join(out, name), NoScan: true})
		check(t, err)
	}
	put(t, out, "edited/README.md", "A card in my own words")
	_, err := export.Convert(t.Context(), export.ConvertOptions{Dir: opts.Dir, Format: "jsonl", To: out + "/resaved"})
	check(t, err)
	put(t, out, "resaved", strings.ReplaceAll(contents(t, out)["resaved"], `","`, `", "`))

	before := contents(t, out)
	otherBefore := contents(t, other.Dir)
	for _, to := range []string{
		out + "/missing/../mine", out + "/link/../er", out + "/data/../statements", out + "/data/new",
		out + "/repo/.git/refs/tags", out + "/theirs", out + "/edited", out + "/resaved", other.Dir + "/reviews.jsonl",
	} {
		opts.To = to
		if _, err := export.Publish(t.Context(), opts); !usage.Is(err) {
			t.Errorf("publishing to %s: %v", to, err)
		}
		for _, format := range []string{"jsonl", "parquet", "swebench", "harbor"} {
			_, err := export.Convert(t.Context(), export.ConvertOptions{Dir: opts.Dir, Format: format, To: to})
			if !usage.Is(err) || !strings.Contains(err.Error(), to) {
				t.Errorf("exporting %s to %s: %v", format, to, err)
			}
		}
	}
	wantEqual(t, "the user's files", before, contents(t, out))
	wantEqual(t, "the other dataset", otherBefore, contents(t, other.Dir))
}
