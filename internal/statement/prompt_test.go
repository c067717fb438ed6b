package statement_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/task"
)

func TestThePromptHasTheImagesAndNoNameOfTheTask(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	image := fmt.Sprintf("images/%x.png", sha256.Sum256([]byte("pixels")))
	update, err := dataset.Begin(dir)
	must(err)
	must(update.Put(image, func(w io.Writer) error { _, err := io.WriteString(w, "pixels"); return err }))
	must(update.Commit(dataset.Manifest{}))
	must(update.Close())
	data, err := dataset.Open(dir)
	must(err)
	defer data.Close()
	files, err := statement.PromptFiles(data, task.Task{
		InstanceID: "acme__app-77", FixCommit: "abcdef0123", BaseCommit: "1234567fff", Interface: "func Wanted()", ImageAssets: []string{image},
		ProblemStatement: "It fails (#77) on line 77 of deadbeef.\n![shot](" + image + ")\nacme__app-77 abcdef01 1234567 PR #77 https://x.test/acme/app/pull/77/files",
	})
	must(err)
	prompt := files[statement.PromptName]
	if !strings.Contains(prompt, "<problem>\nIt fails on line 77 of deadbeef.\n![shot](/task/image-1.png)\n</problem>") ||
		!strings.Contains(prompt, "func Wanted()") || !strings.Contains(prompt, "- /task/image-1.png") || files["image-1.png"] != "pixels" {
		t.Errorf("%q", files)
	}
}
