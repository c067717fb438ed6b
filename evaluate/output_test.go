package evaluate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
)

func TestAnOutputReplacesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	dir := oldDataset(t)
	scores, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: dir})
	must(t, err)
	page := func(path string) error { return scores.SaveHTML(path) }
	export := func(path string) error {
		_, err := evaluate.WritePredictions(t.Context(), evaluate.PredictionOptions{Dir: dir, Run: "theirs", To: path})
		return err
	}
	before := stored(t, dir)
	for name, write := range map[string]func(string) error{"page": page, "predictions": export} {
		out := t.TempDir()
		const theirs = `{"instance_id": "acme__widget-1", "model_name_or_path": "theirs", "model_patch": ""}`
		must(t, os.WriteFile(out+"/foreign", []byte(theirs), 0o644))
		must(t, os.Link(dir+"/manifest.json", out+"/hard"))
		for link, target := range map[string]string{
			"to-foreign": "foreign", "to-own": "own", "to-manifest": dir + "/manifest.json", "to-data": dir + "/data",
			"dangling": dir + "/data/new",
		} {
			must(t, os.Symlink(target, filepath.Join(out, link)))
		}
		for _, path := range []string{out + "/own", out + "/own", out + "/to-own"} {
			must(t, write(path))
		}
		for _, path := range []string{
			dir, dir + "/manifest.json", dir + "/reviews.jsonl", dir + "/data/new", dir + "/.fixmine/runs/agent/new", out,
			out + "/foreign", out + "/hard",
			out + "/to-foreign", out + "/to-manifest", out + "/to-data/new", out + "/to-data/../manifest.json",
			out + "/missing/../foreign", out + "/dangling",
		} {
			if write(path) == nil {
				t.Errorf("the %s went to %s", name, path)
			}
		}
		if text, _ := os.ReadFile(out + "/foreign"); string(text) != theirs || stored(t, dir) != before {
			t.Errorf("the %s replaced what was not its own", name)
		}
	}
}
