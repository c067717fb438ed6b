package python_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

// TestScenarios uses uv where there is one. The conformance suite runs without it too.
func TestScenarios(t *testing.T) {
	if _, err := exec.LookPath("uv"); err != nil {
		needPython(t, "ensurepip")
	}
	offerPackages(t)
	languages.Conform(t, "testdata")
}

func TestScenariosWithPip(t *testing.T) {
	needPython(t, "ensurepip")
	offerPackages(t)
	// This uv is a script, as a version manager's shim is, so pip takes its place.
	shims := t.TempDir()
	if err := os.WriteFile(filepath.Join(shims, "uv"), []byte("#!/bin/sh\nexit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", shims+string(os.PathListSeparator)+os.Getenv("PATH"))
	languages.Run(t, "testdata/pip/*.txtar")
}

func needPython(t *testing.T, module string) {
	if exec.CommandContext(t.Context(), testutil.NeedProgram(t, "python3"), "-c", "import "+module).Run() != nil {
		testutil.Lacks(t, "Python's module "+module)
	}
}

// offerPackages checks that pytest can be had, and adds the made-up packages.
func offerPackages(t *testing.T) {
	needPython(t, "pip")
	probe := exec.CommandContext(t.Context(), "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--no-cache-dir",
		"--retries=1", "--timeout=20", "--dest", t.TempDir(), "pytest")
	if probe.Run() != nil {
		testutil.Lacks(t, "a package index that has pytest")
	}
	dir := t.TempDir()
	for _, w := range wheels {
		if err := w.write(dir); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PIP_FIND_LINKS", strings.TrimSpace(dir+" "+os.Getenv("PIP_FIND_LINKS")))
}
