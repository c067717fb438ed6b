// Package testutil holds what only tests import: ways to state what a test needs, and seeded property tests.
//
// `go test -short` runs the tests that are quick and need only Go and git. Without -short, a test
// skips when the machine lacks something that it needs, or fails if FIXMINE_TEST_STRICT is set.
package testutil

import (
	"os"
	"os/exec"
	"testing"
)

// Slow skips the test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// NeedProgram returns the path of a program. Under -short it skips the test, so that
// the short tests are the same on every machine.
func NeedProgram(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("runs the program %s, which -short leaves out", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Lacks(t, "the program "+name)
	}
	return path
}

// Lacks ends a test that cannot run because the machine lacks something.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FIXMINE_TEST_STRICT") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}
