package golang_test

import (
	"net"
	"testing"

	"github.com/fixmine/fixmine/internal/need"
	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

// TestScenarios fills in what the scenarios cannot know: {{sum MODULE VERSION}}
// is that module's lines of go.sum, and {{server}} is a server of this test's,
// which stands for the network outside the sandbox.
func TestScenarios(t *testing.T) {
	need.Program(t, "go")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	scenario.Conform(t, scenario.Fill(t, "testdata/*.txtar", append(serveModules(t), "{{server}}", server.Addr().String())...))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
