package guest

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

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

// restrict adds flags, of MS_RDONLY, MS_NOSUID and MS_NODEV, to the mount at a
// path of the stage and to all mounts inside it.
func (t *tree) restrict(path string, flags uintptr) error {
	if !t.plan.Host.Kernel.AtLeast(5, 12) {
		return remountEach(path, flags)
	}
	// The MOUNT_ATTR values of these three are the same.
	attr := unix.MountAttr{Attr_set: uint64(flags)}
	err := unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &attr)
	if errors.Is(err, unix.ENOSYS) {
		return remountEach(path, flags) // An outer container's seccomp filter may not know the call.
	}
	return os.NewSyscallError("mount_setattr", err)
}

func remountEach(path string, flags uintptr) error {
	table, err := os.ReadFile(procDir + "/self/mountinfo")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(table)) {
		point := unescape(strings.Split(line, " ")[4])
		if !within(point, path) {
			continue
		}
		var stat unix.Statfs_t
		err := unix.Statfs(point, &stat)
		if err == nil {
			// A remount must repeat the flags that the host has set.
			kept := uintptr(stat.Flags) & (unix.MS_RDONLY | noSuidOrDev | unix.MS_NOEXEC)
			err = mount("", point, "", unix.MS_REMOUNT|unix.MS_BIND|kept|flags, "")
		}
		// An inner mount that this process cannot reach is out of the command's reach too.
		unreachable := errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.EINVAL)
		if err != nil && (point == path || !unreachable) {
			return err
		}
	}
	return nil
}

// unescape undoes the octal escapes of mountinfo, where every backslash starts one.
func unescape(field string) string {
	parts := strings.Split(field, `\`)
	for i, part := range parts[1:] {
		code, _ := strconv.ParseUint(part[:3], 8, 8)
		parts[i+1] = string([]byte{byte(code)}) + part[3:]
	}
	return strings.Join(parts, "")
}

// within reports whether path is dir or lies inside it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+"/")
}
