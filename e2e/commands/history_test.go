package commands_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

// The project's tests need a tool that is installed, and room in the build cache.
const (
	shellConfig = `test: sh run.sh
report: stdout
install: |
  [ -f /cache/tool ] || { echo 'exit 0' >/cache/new; mv /cache/new /cache/tool; }
  cp /cache/tool /deps/tool
`
	shellRunner = `. ./lib.sh; set -- tests/*.sh; echo "1..$#"
for file; do
	object=$(mktemp /cache/object.XXXXXX)
	if head -c 1500000 /dev/zero >"$object" && sh /deps/tool && (. "./$file"); then echo "ok - $file"; else echo "not ok - $file"; fi
	rm -f "$object"
done`
)

// shellProject is a history that validates in a second or two.
type shellProject struct {
	*gittest.ShellProject
	t      *testing.T
	config string
}

func newShellProject(t *testing.T, moreConfig string) *shellProject {
	needProgram(t)
	p := &shellProject{
		ShellProject: gittest.NewShellProjectWith(t, gittest.Files{"run.sh": shellRunner, "lib.sh": "", "tests/old.sh": "true"}),
		t:            t,
		config:       filepath.Join(t.TempDir(), "config.yaml"),
	}
	must(t, os.WriteFile(p.config, []byte(shellConfig+moreConfig), 0o644))
	return p
}

// threeTasks has one task in March and two later, and a candidate that makes none.
func threeTasks(t *testing.T) *shellProject {
	p := newShellProject(t, "")
	for _, name := range []string{"one", "two", "three"} {
		p.FixWithTest(name, name)
	}
	p.FixWithTest("needless", "true")
	return p
}

func (p *shellProject) buildArgs(more ...string) []string {
	return append([]string{"build", p.Dir, "--since", "2026-03-02", "--name", "acme/lib", "--config", p.config}, more...)
}

// place is a directory with a cache and a dataset of its own.
type place struct {
	t   *testing.T
	dir string
}

func newPlace(t *testing.T) place {
	needProgram(t)
	p := place{t, t.TempDir()}
	t.Cleanup(func() { _ = cache.Remove(p.dir) })
	must(t, os.Mkdir(p.dir+"/tmp", 0o755))
	return p
}

func (p place) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "FIXMINE_CACHE="+p.dir+"/cache", "TMPDIR="+p.dir+"/tmp")
	return cmd
}

// build writes to the directory "out", and returns what was printed.
func (p place) build(args []string) string {
	p.t.Helper()
	out, err := p.command("fixmine", append(args, "--out", "out")...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// files reads the dataset without its private state.
func (p place) files(folder string) map[string]string {
	files := map[string]string{}
	dir := os.DirFS(filepath.Join(p.dir, folder))
	must(p.t, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".fixmine" {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			data, _ := fs.ReadFile(dir, name)
			files[name] = string(data)
			if !strings.HasSuffix(name, ".json") {
				files[name] = fmt.Sprint(len(data), " ", cache.Key(string(data)))
			}
		}
		return err
	}))
	return files
}

func (p place) expect(want map[string]string, after string) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.files("out")); diff != "" {
		p.t.Fatalf("after %s, the dataset differs from an unbroken run's (-want +got):\n%s", after, diff)
	}
}

// run wants an exit code, and a pattern in what is printed.
func (p place) run(code int, pattern string, args ...string) string {
	p.t.Helper()
	cmd := p.command("fixmine", args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !regexp.MustCompile("(?s)"+pattern).Match(out) {
		p.t.Fatalf("%q ends with %d, want %d and %s:\n%s", args, cmd.ProcessState.ExitCode(), code, pattern, out)
	}
	return string(out)
}

// same compares two datasets, but for the files that match skip.
func (p place) same(a, b, skip string) {
	p.t.Helper()
	skipped := cmpopts.IgnoreMapEntries(func(name, _ string) bool { return skip != "" && regexp.MustCompile(skip).MatchString(name) })
	if diff := cmp.Diff(p.files(a), p.files(b), skipped); diff != "" {
		p.t.Fatalf("-%s +%s:\n%s", a, b, diff)
	}
}

func (p place) write(name, text string) {
	must(p.t, disk.WriteBytes(filepath.Join(p.dir, name), []byte(text)))
}

func (p place) remove(name string) { must(p.t, cache.Remove(filepath.Join(p.dir, name))) }
