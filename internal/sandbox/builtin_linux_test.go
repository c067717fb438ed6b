package sandbox_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

func TestConformance(t *testing.T) {
	for name, s := range sandbox.Variants(sandboxtest.Open(t)) {
		t.Run(name, func(t *testing.T) {
			if name != "Default" {
				testutil.Slow(t)
			}
			sandboxtest.Run(t, s)
		})
	}
}

// run runs a script, and returns the words that it printed.
func run(t *testing.T, s sandbox.Sandbox, spec sandbox.Spec, script string) (sandbox.Result, string) {
	t.Helper()
	var output strings.Builder
	spec.Argv = []string{"sh", "-c", script}
	spec.Stdout = &output
	result, err := s.Run(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return result, strings.Join(strings.Fields(output.String()), " ")
}

func expectOutput(t *testing.T, s sandbox.Sandbox, spec sandbox.Spec, script, want string) {
	t.Helper()
	if _, got := run(t, s, spec, script); got != want {
		t.Errorf("%s\nprinted %q, want %q", script, got, want)
	}
}

func TestWhatShows(t *testing.T) {
	const present = `for path; do [ ! -e $path ] || echo $path; done`
	for name, c := range map[string]struct{ script, want string }{
		"one user for everyone":  {`id -u; id -g`, "1000 1000"},
		"no private directories": {`set -- /opt /root /run /srv /mnt /usr/src /var/log; ` + present + `; ls /home`, "sandbox"},
		"no private settings": {`cd /etc; set -- shadow ssl/private ssh pip.conf npmrc gitconfig machine-id resolv.conf \
			/usr/local/etc/npmrc; ` + present, ""},
		"only plain devices":   {`ls /dev /dev/pts`, "/dev: fd full null ptmx pts random shm stderr stdin stdout tty urandom zero /dev/pts: ptmx"},
		"no keys or boot line": {`cat /proc/keys /proc/cmdline /proc/timer_list`, ""},
		"the host's nodes and settings are read-only": {
			`while read _ _ _ _ point flags _; do
				case $point:$flags in /dev/pts:*|/dev/shm:*) ;; /dev/*:rw*|/proc*:rw*|/sys*:rw*) echo $point;; esac
			done </proc/self/mountinfo`, "",
		},
		// The shell's own files are the control.
		"process 1 is closed": {`for pid in 1 $$; do echo $pid; cat /proc/$pid/environ /proc/$pid/maps | head -c 1 | wc -c
			readlink /proc/$pid/exe /proc/$pid/fd/0 /proc/$pid/root | wc -l; done | sed 4d; cat /proc/1/cmdline`, "1 0 0 1 3 sandbox-init\x00"},
		"process 1 survives signals": {`for signal in TERM INT HUP QUIT ABRT SEGV STOP KILL; do kill -s $signal 1; done
			sleep 0.1; echo alive`, "alive"},
		"process 1 reaps": {`pid=$(sleep 0 & echo $!)
			for i in $(seq 6000); do [ -e /proc/$pid ] || { echo reaped; break; }; sleep 0.01; done`, "reaped"},
	} {
		t.Run(name, func(t *testing.T) { expectOutput(t, sandboxtest.Open(t), sandbox.Spec{}, c.script, c.want) })
	}
}

// systemDirectory returns a sandbox that takes a new directory with these files for
// a system directory.
func systemDirectory(t *testing.T, files map[string]os.FileMode) (sandbox.Sandbox, string) {
	t.Helper()
	s := sandboxtest.Open(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, mode := range files {
		path := filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(name+"\n"), mode),
			os.Chmod(path, mode), os.Chmod(filepath.Dir(path), 0o755), os.Chmod(dir, 0o755))
		if err != nil {
			t.Fatal(err)
		}
	}
	return sandbox.WithSystem(s, dir), dir
}

func TestHide(t *testing.T) {
	s, dir := systemDirectory(t, map[string]os.FileMode{"kept": 0o644, "a/file": 0o644, "a/kept": 0o644, "repo/code": 0o644})
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir+"/repo", link); err != nil {
		t.Fatal(err)
	}
	const script = `cat kept a/* repo/*; ls`
	spec := sandbox.Spec{Dir: dir}
	expectOutput(t, s, spec, script, "kept a/file a/kept repo/code a kept repo")

	spec.Hide = []string{link, dir + "/a/file", dir + "/repo/code", dir + "/missing", "/home", ""}
	expectOutput(t, s, spec, script, "kept a/kept a kept")

	spec.Mounts = []sandbox.Mount{{Source: dir + "/repo", Target: dir + "/repo"}}
	expectOutput(t, s, spec, script, "kept a/kept repo/code a kept repo")

	expectOutput(t, s, sandbox.Spec{Hide: []string{dir}}, `ls `+dir, "")
}

func TestPrivateSystemFiles(t *testing.T) {
	s, dir := systemDirectory(t, map[string]os.FileMode{"public": 0o644, "private": 0o600, "group": 0o640, "closed/file": 0o644})
	if err := os.Chmod(dir+"/closed", 0o700); err != nil {
		t.Fatal(err)
	}
	const script = `cat public private group closed/file`
	// As a mount, /usr is spared the walk that guards it for a caller who is not root.
	spec := sandbox.Spec{Dir: dir, Hide: []string{"/usr"}, Mounts: []sandbox.Mount{{Source: "/usr", Target: "/usr"}}}
	expectOutput(t, sandbox.GuardingPrivateFiles(s, false), spec, script, "public private group closed/file")
	expectOutput(t, sandbox.GuardingPrivateFiles(s, true), spec, script, "public")
}

func TestScratchMountsWorkOnOlderKernels(t *testing.T) {
	dir := t.TempDir()
	spec := sandbox.Spec{Mounts: []sandbox.Mount{{Source: dir, Target: "/work", Access: sandbox.Scratch}}}
	for name, s := range sandbox.Variants(sandboxtest.Open(t)) {
		expectOutput(t, s, spec, `ls /work; echo written >/work/file; cat /work/file`, "written")
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s: the host has %v", name, left)
		}
	}
}

func TestFilesCountAsMemory(t *testing.T) {
	testutil.Slow(t)
	spec := sandbox.Spec{Limits: sandbox.Limits{Memory: 16 << 20}}
	result, _ := run(t, sandboxtest.Open(t), spec, `head -c 200000000 /dev/zero >/tmp/big`)
	if result.Exceeded != sandbox.MemoryLimit {
		t.Errorf("got %+v, want the memory limit", result)
	}
}

func TestCancellationAtAnyMomentLeaksNothing(t *testing.T) {
	testutil.Slow(t)
	s := sandboxtest.Open(t)
	descriptors := func() int {
		entries, _ := os.ReadDir("/proc/self/fd")
		return len(entries)
	}
	run(t, s, sandbox.Spec{}, "true") // the runtime opens some files on first use
	before := descriptors()
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for delay := worker; delay < 60; delay += 4 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(delay)*time.Millisecond)
				if _, err := s.Run(ctx, sandbox.Spec{Argv: []string{"sleep", "60"}}); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("after %d ms: got %v, want the context's error", delay, err)
				}
				cancel()
			}
		})
	}
	group.Wait()
	if after := descriptors(); after > before {
		t.Errorf("%d descriptors were open before, and %d after", before, after)
	}
}

func TestDescribe(t *testing.T) {
	if lines := sandbox.Describe(sandboxtest.Open(t)); len(lines) == 0 || !strings.HasPrefix(lines[0], "back end: builtin") {
		t.Errorf("got %q", lines)
	}
}
