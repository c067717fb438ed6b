package miner_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

func ExampleMine() {
	repo := exampleRepository()
	defer os.RemoveAll(repo)

	changes, err := miner.Mine(context.Background(), miner.Options{
		Repo:     repo,
		Settings: task.Settings{Repo: "acme/stats", Since: "2026-03-01T00:00:00Z"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range changes {
		if c.Reason != "" {
			fmt.Printf("%s: %s, %s\n", c.Task.InstanceID, c.Reason, c.Detail)
			continue
		}
		fmt.Printf("%s: %q, %v tested by %v\n", c.Task.InstanceID, c.Task.ProblemStatement, c.FixFiles, c.TestFiles)
	}
	// Output:
	// acme__stats-2: "Fix the mean of no values", [mean.go] tested by [mean_test.go]
	// acme__stats-3: no_tests, changes only README.md
}

// exampleRepository makes a history with a commit in each of three months.
func exampleRepository() string {
	dir, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	commit := func(date, message string, files ...string) {
		for _, name := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(message), 0o644); err != nil {
				log.Fatal(err)
			}
		}
		for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=Ann", "-c", "user.email=ann@example.com", "commit", "-m", message}} {
			cmd := exec.Command("git", args...)
			cmd.Dir = dir
			cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
			if out, err := cmd.CombinedOutput(); err != nil {
				log.Fatalf("%v: %s", err, out)
			}
		}
	}
	commit("2026-02-10T12:00:00Z", "Add the mean (#1)", "mean.go")
	commit("2026-03-10T12:00:00Z", "Fix the mean of no values (#2)", "mean.go", "mean_test.go")
	commit("2026-04-10T12:00:00Z", "Describe the package (#3)", "README.md")
	return dir
}
