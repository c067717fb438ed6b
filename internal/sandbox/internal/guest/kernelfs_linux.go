package guest

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// hostOnlyProc names the world-readable files of /proc that reveal the caller's keys, or secrets passed at boot.
var hostOnlyProc = []string{"keys", "key-users", "cmdline", "bootconfig"}

// addProc mounts all of /proc read-only, because the host's root needs no capability to change
// kernel settings through it, or the modes of its files. Private files are covered with /dev/null.
func (t *tree) addProc() error {
	if err := t.show(procDir, "/proc", noSuidOrDev|unix.MS_RDONLY); err != nil {
		return err
	}
	entries, err := os.ReadDir(procDir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		info, err := entry.Info()
		if err == nil && isPublic(info) && !slices.Contains(hostOnlyProc, entry.Name()) {
			continue
		}
		if err := t.showDevice("null", "/proc/"+entry.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addDevices() error {
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if err := t.showDevice(name, "/dev/"+name); err != nil {
			return err
		}
	}
	for name, link := range map[string]string{
		"fd":     "/proc/self/fd",
		"stdin":  "/proc/self/fd/0",
		"stdout": "/proc/self/fd/1",
		"stderr": "/proc/self/fd/2",
		"ptmx":   "pts/ptmx",
	} {
		if err := os.Symlink(link, rootDir+"/dev/"+name); err != nil {
			return err
		}
	}
	const terminals = rootDir + "/dev/pts"
	if err := os.Mkdir(terminals, 0o755); err != nil {
		return err
	}
	return mount("devpts", terminals, "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620,max=256")
}

// showDevice binds one of the host's devices. A read-only mount lets data
// through, but keeps the node's owner from changing its mode.
func (t *tree) showDevice(name, target string) error {
	return t.show(hostDir+"/dev/"+name, target, unix.MS_NOSUID|unix.MS_RDONLY)
}
