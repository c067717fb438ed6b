package language

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/internal/sandbox"
)

// newHome makes the directories home/tools and other, and returns their parent.
func newHome(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"home/tools/tool": {Mode: 0o755}, "other/file": {}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", dir+"/home")
	return dir
}

func TestASettingShowsItsFilesButNeverTheHome(t *testing.T) {
	dir := newHome(t)
	value := strings.ReplaceAll("file://D/other,D/other|D/home/tools D/home D / D/missing .", "D", dir)
	t.Setenv("LINKS", value)
	t.Setenv("EMPTY", "")
	var access Access
	access.Pass("LINKS", "EMPTY")
	want := []sandbox.Mount{
		{Source: dir + "/other", Target: dir + "/other"},
		{Source: dir + "/home/tools", Target: dir + "/home/tools"},
	}
	if !slices.Equal(access.Mounts, want) || !slices.Equal(access.Env, []string{"LINKS=" + value}) {
		t.Errorf("got %+v", access)
	}
}

func TestAddSharesNoSlice(t *testing.T) {
	first := Access{Env: append(make([]string, 0, 4), "A=1")}
	second := first
	first.Add(Access{Env: []string{"B=1"}})
	second.Add(Access{Env: []string{"C=1"}})
	if !slices.Equal(first.Env, []string{"A=1", "B=1"}) {
		t.Errorf("got %q", first.Env)
	}
}

func TestMachineShowsOnlyWhatTheSandboxLacks(t *testing.T) {
	tools := newHome(t) + "/home/tools"
	var access Access
	new(Machine).Show(&access, "/usr/bin")
	(&Machine{Image: "image"}).Show(&access, tools)
	if len(access.Mounts) > 0 {
		t.Errorf("got %+v", access.Mounts)
	}
	new(Machine).Show(&access, tools)
	if len(access.Mounts) != 1 {
		t.Errorf("got %+v", access.Mounts)
	}
}

func TestMachineFindsFilesAndPrograms(t *testing.T) {
	dir, err := filepath.EvalSymlinks(newHome(t))
	if err != nil {
		t.Fatal(err)
	}
	var machine Machine
	if got := machine.Find(t.Context(), dir+"/*/file", dir+"/none*"); !slices.Equal(got, []string{dir + "/other/file"}) {
		t.Errorf("found %q", got)
	}
	tool := dir + "/home/tools/tool"
	got := machine.Programs(t.Context(), "no-such-tool", tool, dir+"/*/*/tool", dir+"/other/file")
	if !slices.Equal(got, []string{tool}) {
		t.Errorf("found the programs %q", got)
	}
}

func TestMachineAsksOnceAndOutsideAnyProject(t *testing.T) {
	var machine Machine
	first, err := machine.Ask(t.Context(), "sh", "-c", `echo "$PWD $$"`)
	second, _ := machine.Ask(t.Context(), "sh", "-c", `echo "$PWD $$"`)
	if err != nil || first != second || !strings.HasPrefix(first, "/ ") {
		t.Errorf("got %q and %q, %v", first, second, err)
	}
	if _, err := machine.Ask(t.Context(), "sh", "-c", "exit 3"); err == nil {
		t.Error("a failure is not reported")
	}
}
