package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
	"github.com/fixmine/fixmine/internal/testutil/scripttest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"fixmine": main})
}

// TestScripts runs the scenarios in testdata. In each, $REPO is a library in shell and $CONFIG its config.
// $BENCH is its dataset, with the tasks acme__lib-11, -17 and -21. A script must change none of these.
func TestScripts(t *testing.T) {
	sandboxtest.Open(t)
	project := gittest.NewShellProject(t)
	project.Now = project.Now.Add(48 * time.Hour)
	for _, number := range []string{"11", "17", "21"} {
		name := "sum" + number
		project.Lib += name + "() { true; }\n"
		project.Commit("Fix "+name+" (#"+number+")", gittest.Files{"lib.sh": project.Lib, "tests/" + name + ".sh": name})
	}
	project.Commit("Explain the sums (#22)", gittest.Files{"README.md": "Sums.\n"})

	shared := t.TempDir()
	t.Cleanup(func() { _ = cache.Remove(shared) })
	t.Setenv("FIXMINE_CACHE", filepath.Join(shared, "cache"))
	config := filepath.Join(shared, "config.yaml")
	if err := os.WriteFile(config, []byte(gittest.ShellConfig), 0o644); err != nil {
		t.Fatal(err)
	}
	bench := filepath.Join(shared, "bench")
	args := []string{"build", project.Dir, "--since", "2026-03-02", "--name", "acme/lib", "--config", config, "--out", bench}
	var printed strings.Builder
	if code := run(t.Context(), args, nil, &printed, &printed); code != 0 {
		t.Fatalf("the build ends with %d:\n%s", code, &printed)
	}
	scripttest.Run(t, "FIXMINE_CACHE="+os.Getenv("FIXMINE_CACHE"), "REPO="+project.Dir, "CONFIG="+config, "BENCH="+bench)
}
