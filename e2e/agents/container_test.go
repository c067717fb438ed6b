package agents_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/task"
)

func TestTheGatewayInAContainer(t *testing.T) {
	curl := testutil.NeedProgram(t, "curl")
	_, image := sandboxtest.Engine(t, "docker")
	const script = `[ -d /.fixmine ] && /agent/ld-* --library-path /agent /agent/curl -sf "$ANTHROPIC_BASE_URL/v1/messages" \
		-d '{"model":"claude-test-1","messages":[],"stream":true}' && ` + solve
	opts := options(shellDataset(t, 1, image), "boxed", script)
	opts.Agent.Model = "claude-test-1"
	opts.Agent.Endpoint = task.Endpoint{URL: modeltest.New(t).URL, KeyEnv: "TEST_KEY"}
	opts.Agent.Dir = t.TempDir()
	must(t, os.Chmod(opts.Agent.Dir, 0o755))
	must(t, exec.Command("sh", "-c", `cp "$1" $(ldd "$1" | grep -o '/[^ ]*') "$2"`, "sh", curl, opts.Agent.Dir).Run())
	got := runOne(t, opts)
	if got.Status != task.Resolved || got.Tokens["claude-test-1"].Output != modeltest.Output {
		t.Errorf("%+v", got)
	}
	summary, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: opts.Dir})
	must(t, err)
	if sandbox := summary.Runs[0].Harness.Sandbox; sandbox != "docker" {
		t.Errorf("the sandbox was %s", sandbox)
	}
}
