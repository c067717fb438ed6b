package export_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/task"
)

// A window in which no change gave a task still makes a dataset, which says why.
// With Tasks, Repo names the clone from which their bases are sealed.
func ExampleWrite() {
	dir, err := os.MkdirTemp("", "dataset-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	err = export.Write(context.Background(), export.Options{
		Dir:      dir,
		Settings: task.Settings{Repo: "acme/ruler", Since: "2026-03-01T00:00:00Z"},
		Dropped:  []task.Dropped{{InstanceID: "acme__ruler-8", Subject: "Mend the README", Reason: task.NoTests}},
	})
	if err != nil {
		log.Fatal(err)
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		fmt.Println(file.Name())
	}
	// Output:
	// README.md
	// manifest.json
}

func ExampleConvert() {
	out, err := os.MkdirTemp("", "export-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)

	tasks, err := export.Convert(context.Background(), export.ConvertOptions{
		Dir:    "../internal/dataset/testdata/format1",
		Format: "jsonl",
		To:     filepath.Join(out, "tasks.jsonl"),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tasks, "tasks")
	// Output: 3 tasks
}
