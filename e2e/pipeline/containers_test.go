package pipeline_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/internal/demo"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// The image has this machine's Go, and an image chooses a container by itself.
func TestADemoTaskInAContainer(t *testing.T) {
	root, err := exec.Command(testutil.NeedProgram(t, "go"), "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, image := sandboxtest.Engine(t, "docker", strings.TrimSpace(string(root)))
	repo, err := demo.Repository(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	result, err := pipeline.Build(t.Context(), pipeline.Options{Repo: repo, Dir: t.TempDir(), Settings: task.Settings{
		Repo: demo.Name, Since: demo.Since, Limit: 1, Recipe: task.Recipe{Image: image},
	}})
	if err != nil || len(result.Tasks) != 1 {
		t.Fatalf("%+v, %v", result, err)
	}
	entry, err := pipeline.Find(result.Dir, result.Tasks[0].InstanceID)
	if err != nil {
		t.Fatal(err)
	}
	got := entry.Task
	diff := cmp.Diff([]string{"example.com/invoice/terms::TestNetMonthsAtMonthEnd"}, got.FailToPass)
	if diff != "" || len(got.PassToPass) != 14 {
		t.Errorf("%d pass-to-pass\n%s", len(got.PassToPass), diff)
	}
	var out strings.Builder
	code, err := pipeline.Shell(t.Context(), pipeline.ShellOptions{
		Dir: result.Dir, ID: got.InstanceID, Command: []string{"sh", "-c", "ls -d /.fixmine; ls /cache; touch go.mod"},
		Stdout: &out, Stderr: &out,
	})
	if code != 0 || err != nil || out.String() != "/.fixmine\n" || !strings.Contains(got.Environment, `"image":"`+image) {
		t.Errorf("%d, %v, %q in %s", code, err, &out, got.Environment)
	}
}
