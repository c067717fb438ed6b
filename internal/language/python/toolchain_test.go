package python

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/internal/language"
)

func TestAPreferredVersionIsTakenWhereTheProjectAllowsIt(t *testing.T) {
	dir := t.TempDir()
	for name, version := range map[string]string{"python3": "3.51.0", "python3.50": "3.50.2"} {
		script := fmt.Sprintf("#!/bin/sh\necho '{\"Version\": %q, \"Prefix\": %q}'\n", version, dir)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	machine := &language.Machine{}
	for _, c := range []struct{ requires, preferred, want string }{
		{">=3.8", "", "3.51.0"},
		{">=3.8", "3.50.1", "3.50.2"},
		{">=3.51", "3.50.1", "3.51.0"},
		{">=3.8", "3.49.0", "3.51.0"},
	} {
		manifest := fmt.Sprintf("[project]\nname = 'app'\nrequires-python = %q\n", c.requires)
		tree := fstest.MapFS{"pyproject.toml": {Data: []byte(manifest)}}
		plan, err := Language{}.Plan(t.Context(), language.Project{Base: tree, Fix: tree, Machine: machine, Preferred: c.preferred})
		if err != nil {
			t.Fatal(err)
		}
		if got := plan.Facts().ToolchainVersion; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
