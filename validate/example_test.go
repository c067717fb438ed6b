package validate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/validate"
)

// The first check is of the dataset's files, and one for each task follows if that holds.
// Here a file has been edited, so no test is run.
func ExampleVerify() {
	dir, err := os.MkdirTemp("", "dataset-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, os.DirFS("../internal/dataset/testdata/format1")); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "README.md"), []byte("edited"), 0o644); err != nil {
		log.Fatal(err)
	}

	checks, err := validate.Verify(context.Background(), validate.VerifyOptions{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	for _, check := range checks {
		fmt.Println(check.OK, len(check.Problems), "problem")
	}
	// Output: false 1 problem
}
