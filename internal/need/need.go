// Package need lets a test say what it needs from the machine. A test whose
// need is not met skips, unless FIXMINE_TEST_STRICT is set: then it fails.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the named program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FIXMINE_TEST_STRICT") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}
