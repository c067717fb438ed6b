package golang_test

import (
	"net"
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

// TestScenarios fills in what the scenarios cannot know: {{sum MODULE VERSION}}
// is that module's lines of go.sum, and {{server}} is a server of this test's,
// which stands for the network outside the sandbox.
func TestScenarios(t *testing.T) {
	testutil.NeedProgram(t, "go")
	server, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = server.Close() })
	languages.Conform(t, languages.Fill(t, "testdata/*.txtar", append(serveModules(t), "{{server}}", server.Addr().String())...))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
