package guest

import (
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// These tests cover the parts that need no namespace. The conformance suite runs the rest.

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestTheSeccompFilter(t *testing.T) {
	var raw []bpf.RawInstruction
	for _, f := range seccompFilter() {
		raw = append(raw, bpf.RawInstruction{Op: f.Code, Jt: f.Jt, Jf: f.Jf, K: f.K})
	}
	program, _ := bpf.Disassemble(raw)
	vm, err := bpf.NewVM(program)
	must(t, err)
	const (
		allowed  = unix.SECCOMP_RET_ALLOW
		absent   = unix.SECCOMP_RET_ERRNO | int(unix.ENOSYS)
		noFamily = unix.SECCOMP_RET_ERRNO | int(unix.EAFNOSUPPORT)
	)
	for name, c := range map[string]struct {
		arch, number, argument uint32
		want                   int
	}{
		"read":             {unix.AUDIT_ARCH_X86_64, 0, unix.AF_VSOCK, allowed},
		"add_key":          {unix.AUDIT_ARCH_X86_64, 248, 0, absent},
		"keyctl":           {unix.AUDIT_ARCH_X86_64, 250, 0, absent},
		"ioprio_set":       {unix.AUDIT_ARCH_X86_64, 251, 0, allowed},
		"io_uring_setup":   {unix.AUDIT_ARCH_X86_64, 425, 0, absent},
		"an IP socket":     {unix.AUDIT_ARCH_X86_64, 41, unix.AF_INET, allowed},
		"a vsock":          {unix.AUDIT_ARCH_X86_64, 41, unix.AF_VSOCK, noFamily},
		"x32 keyctl":       {unix.AUDIT_ARCH_X86_64, 0x40000000 + 250, 0, absent},
		"i386 keyctl":      {unix.AUDIT_ARCH_I386, 288, 0, absent},
		"i386 fadvise64":   {unix.AUDIT_ARCH_I386, 250, 0, allowed},
		"a vsock on arm64": {unix.AUDIT_ARCH_AARCH64, 198, unix.AF_VSOCK, noFamily},
	} {
		// This is the kernel's seccomp_data, in the byte order that the VM reads.
		data, err := binary.Append(nil, binary.BigEndian, [6]uint32{0: c.number, 1: c.arch, 4: c.argument})
		must(t, err)
		if got, err := vm.Run(data); got != c.want || err != nil {
			t.Errorf("%s: got %#x, %v; want %#x", name, got, err, c.want)
		}
	}
}

func TestMountTablePaths(t *testing.T) {
	for field, want := range map[string]string{`/usr`: "/usr", `/a\040b\011`: "/a b\t", `/\134040`: `/\040`} {
		if got := unescape(field); got != want {
			t.Errorf("%s: got %q, want %q", field, got, want)
		}
	}
	for path, want := range map[string]bool{"/usr": true, "/usr/src": true, "/usr2": false, "/": false} {
		if within(path, "/usr") != want {
			t.Errorf("%s is within /usr: %v", path, !want)
		}
	}
}

func TestKernelVersions(t *testing.T) {
	for version, want := range map[Version]bool{{}: false, {4, 19}: false, {5, 11}: false, {5, 12}: true, {6, 0}: true} {
		if version.AtLeast(5, 12) != want {
			t.Errorf("%v is at least 5.12: %v", version, !want)
		}
	}
}

func TestACopyKeepsModesTimesAndLinks(t *testing.T) {
	source := t.TempDir()
	target := filepath.Join(t.TempDir(), "copy")
	then := time.Unix(1e9, 0)
	must(t, os.Mkdir(source+"/dir", 0o700), os.WriteFile(source+"/dir/tool", []byte("text"), 0o600),
		os.Chmod(source+"/dir/tool", 0o754), os.Chmod(source+"/dir", 0o754), os.Chtimes(source+"/dir", then, then),
		os.Symlink("/missing", source+"/link"), unix.Mkfifo(source+"/pipe", 0o600))
	must(t, copyTree(source, target))
	dir, dirErr := os.Stat(target + "/dir")
	tool, toolErr := os.Stat(target + "/dir/tool")
	link, linkErr := os.Readlink(target + "/link")
	must(t, dirErr, toolErr, linkErr)
	if !dir.ModTime().Equal(then) || tool.Mode() != 0o754 || tool.Size() != 4 || link != "/missing" {
		t.Errorf("got %v, %v and a link to %s", dir, tool, link)
	}
	if _, err := os.Lstat(target + "/pipe"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the pipe: %v", err)
	}
	if isPublic(dir) || !isPublic(tool) {
		t.Error("mode 754 must be public for a file, but not for a directory")
	}
}

func TestHandlesDoNotFollowLinks(t *testing.T) {
	dir := t.TempDir()
	fds, err := openAll(dir)
	must(t, err)
	defer closeAll(fds)
	must(t, makePoint(fds[0], "dir", true), makePoint(fds[0], "file", false), os.Symlink("dir", dir+"/link"))
	for name, want := range map[string]string{"dir": "", "file": "", "link": "dir"} {
		fd, err := unix.Openat(fds[0], name, handleFlags, 0)
		must(t, err)
		if link, isLink := readLink(fd); link != want || isLink != (name == "link") || isDirectory(fd) != (name == "dir") {
			t.Errorf("%s: links to %q, and is a directory: %v", name, link, isDirectory(fd))
		}
		unix.Close(fd)
	}
	if _, err := openAll(dir, dir+"/file"); !errors.Is(err, unix.ENOTDIR) {
		t.Errorf("opening a file as a directory: %v", err)
	}
}

func TestExitCodes(t *testing.T) {
	for script, want := range map[string]int{"exit 3": 3, "kill -TERM $$": 143} {
		cmd := command{argv: []string{"sh", "-c", script}, attr: syscall.ProcAttr{}}
		pid, err := cmd.start()
		must(t, err)
		if got, err := reapUntil(pid); got != want || err != nil {
			t.Errorf("%s: got %d, %v", script, got, err)
		}
	}
}

func TestTheControlProtocol(t *testing.T) {
	for answer, want := range map[string]string{"X\x07": "", "Fno luck": "no luck", "X": errGone.Error(), "": errGone.Error()} {
		control, guestEnd, err := NewControl()
		must(t, err)
		fds, err := openAll(t.TempDir(), t.TempDir())
		must(t, err)
		socket, err := listen(0)
		must(t, err)
		fds = append(fds, socket)
		must(t, unix.Sendmsg(int(guestEnd.Fd()), []byte{tagReady}, unix.UnixRights(fds...), nil, 0))
		closeAll(fds)

		handles, err := control.Start(Plan{Ports: []int{80}})
		var plan Plan
		must(t, err, gob.NewDecoder(guestEnd).Decode(&plan))
		if len(plan.Ports) != 1 || handles.Store == nil || handles.Listeners[0] == nil || handles.Terminal != nil {
			t.Errorf("got %+v for %+v", handles, plan)
		}
		_, err = guestEnd.WriteString(answer)
		must(t, err, guestEnd.Close())
		code, err := control.Wait()
		if want == "" && (code != 7 || err != nil) {
			t.Errorf("%q: got %d, %v", answer, code, err)
		}
		if want != "" && (err == nil || err.Error() != want) {
			t.Errorf("%q: got %v, want %s", answer, err, want)
		}
		handles.Close()
		control.Close()
	}
}
