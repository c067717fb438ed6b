package guest

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// The command's tree is built on a stage: a tmpfs that is the guest's root in the meantime.
// All directories and mount points that the guest creates are on it, so that one remount
// at the end makes them all read-only.
const (
	hostDir  = "/host"  // the host's root
	rootDir  = "/root"  // the command's root
	procDir  = "/proc"  // the sandbox's own /proc, writable
	storeDir = "/store" // all that the command can write in memory
	emptyDir = "/empty"
)

const noSuidOrDev = unix.MS_NOSUID | unix.MS_NODEV

func enterStage() error {
	// Any directory that every host has will do: pivot_root uncovers it again.
	const at = "/dev"
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mount("tmpfs", at, "tmpfs", noSuidOrDev, "mode=755"); err != nil {
		return err
	}
	for _, dir := range []string{hostDir, rootDir, procDir, storeDir, emptyDir} {
		if err := os.Mkdir(at+dir, 0o755); err != nil {
			return err
		}
	}
	if err := pivot(at, at+hostDir); err != nil {
		return err
	}
	if err := mount("proc", procDir, "proc", noSuidOrDev|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	return bind(rootDir, rootDir)
}

// enterRoot leaves the stage, and with it the last path to the host's files.
func enterRoot() error {
	if err := mount("", "/", "", unix.MS_REMOUNT|unix.MS_RDONLY|noSuidOrDev, ""); err != nil {
		return err
	}
	// The old root ends up mounted on top of the new one, and is unmounted from there.
	if err := pivot(rootDir, rootDir); err != nil {
		return err
	}
	return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH))
}

func pivot(root, old string) error {
	if err := os.Chdir(root); err != nil {
		return err
	}
	return os.NewSyscallError("pivot_root", unix.PivotRoot(".", old))
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		if kind != "" {
			target = kind
		}
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

// bind is always recursive: the kernel does not let a user namespace look
// under the host's mounts.
func bind(source, target string) error {
	return mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

// fdPath names an open file for the calls that take only paths.
func fdPath(fd int) string { return fmt.Sprintf("%s/self/fd/%d", procDir, fd) }

func openAll(dirs ...string) ([]int, error) {
	var fds []int
	for _, dir := range dirs {
		fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			closeAll(fds)
			return nil, &os.PathError{Op: "open", Path: dir, Err: err}
		}
		fds = append(fds, fd)
	}
	return fds, nil
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}
