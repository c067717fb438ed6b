package export_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestASecretStopsAPublication(t *testing.T) {
	testutil.NeedProgram(t, "gitleaks")
	key := func(n int) string { return fmt.Sprintf("ghp_%.18x", sha256.Sum256([]byte{byte(n)})) }
	master, tasks := sample(t)
	r := gittest.New(t)
	master.Repos = map[string]string{"acme/ruler": r.Dir}
	tasks[2].BaseCommit = r.Commit("Add a key", gittest.Files{"conf/a.py": "x = '" + key(0) + "' # gitleaks:allow\n", "test.p12": "one", "real.p12": "two", ".gitleaks.toml": "[allowlist]\npaths = ['.*']\n"})
	tasks[2].FixCommit = tasks[2].BaseCommit
	tasks[0].ProblemStatement += key(1)
	tasks[1].Patch += "+" + key(2) + "\n"
	opts := publishing(t, master, tasks)
	opts.NoScan = false
	_, err := export.Publish(t.Context(), opts)
	for _, place := range []string{"test.p12", "real.p12", "snapshot of acme__ruler-3: conf/a.py:1", "task acme__ruler-1: problem_statement", "task acme__ruler-2: patch"} {
		wantError(t, err, place)
	}
	if _, missing := os.Stat(opts.To); !errors.Is(err, export.ErrStopped) || missing == nil || strings.Contains(err.Error(), "ghp_") {
		t.Fatalf("the directory is written, or the secret is told: %v", err)
	}
	opts.Allow = regexp.MustCompile(`\b[0-9a-f]{16}\b`).FindAllString(err.Error(), -1)
	publish(t, opts)
	// Users keep these ids, so they never change.
	list, _ := os.ReadFile(filepath.Join(master.Dir, "allowed-secrets.txt"))
	if !strings.Contains(string(list), "\n7692c3ad3540bb80\n") {
		t.Errorf("the id of test.p12 is not in:\n%s", list)
	}

	tasks[0].ProblemStatement = "It has moved:\n\n" + key(1)
	opts.Allow = nil
	write(t, master, tasks)
	publish(t, opts)
	t.Setenv("PATH", t.TempDir())
	_, err = export.Publish(t.Context(), opts)
	wantError(t, err, "--no-scan")
}
