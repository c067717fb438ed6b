package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// history makes a repository in which one commit fixes a bug and adds its test.
const history = `
export GIT_CONFIG_GLOBAL=/dev/null
commit() {
	git add . && GIT_COMMITTER_DATE=$1 git -c user.name=Ann -c user.email=ann@example.com commit --date "$1" -m "$2"
}
git init clone && cd clone
echo 'echo 1..1; if [ -e tests/size.sh ] && ! sh tests/size.sh; then printf "not "; fi; echo ok 1 - size' > run.sh
echo 'echo 1' > size.sh
commit 2026-01-10T12:00:00Z Start
mkdir tests
echo 'echo 2' > size.sh
echo '[ "$(sh size.sh)" = 2 ]' > tests/size.sh
commit 2026-02-10T12:00:00Z 'Fix the size'
echo Sizes > README.md
commit 2026-02-11T12:00:00Z 'Add a README'
`

func ExampleBuild() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	setup := exec.Command("sh", "-ec", history)
	setup.Dir = dir
	if err := setup.Run(); err != nil {
		fmt.Println(err)
		return
	}

	result, err := pipeline.Build(context.Background(), pipeline.Options{
		Repo: filepath.Join(dir, "clone"),
		Dir:  filepath.Join(dir, "bench"),
		Settings: task.Settings{
			Since: "2026-02-01",
			Limit: 20,
			// A project in Go, Python or another known language needs no recipe.
			Recipe: task.Recipe{Test: "sh run.sh", Report: "stdout"},
		},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, t := range result.Tasks {
		fmt.Println("task:", t.Repo, t.LandedAt)
	}
	for _, dropped := range result.Dropped {
		fmt.Println("dropped:", dropped.Subject, dropped.Reason)
	}
	// Output:
	// task: local/clone 2026-02-10T12:00:00Z
	// dropped: Add a README no_tests
}

func ExampleTasks() {
	for t, err := range pipeline.Tasks("../internal/dataset/testdata/format1") {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(t.InstanceID, t.LandedAt[:7])
	}
	// Output:
	// acme__ruler-1 2026-03
	// acme__ruler-2 2026-03
	// acme__ruler-3 2026-04
}
