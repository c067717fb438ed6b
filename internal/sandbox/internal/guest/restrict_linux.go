package guest

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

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
