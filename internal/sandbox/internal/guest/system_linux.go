package guest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

func (t *tree) addSystem() error {
	for _, name := range t.plan.System {
		if slices.ContainsFunc(t.plan.Hide, func(hidden string) bool { return within(name, hidden) }) {
			continue
		}
		if err := t.showSystem(name); err != nil {
			return fmt.Errorf("showing %s: %w", name, err)
		}
	}
	for _, name := range t.plan.Hide {
		if !slices.ContainsFunc(t.plan.System, func(dir string) bool { return within(name, dir) }) {
			continue
		}
		fd, err := openInRoot(name)
		if err != nil {
			continue // out of the command's reach already
		}
		unix.Close(fd)
		if err := t.rebuild(path.Dir(name), path.Base(name)); err != nil {
			return fmt.Errorf("hiding %s: %w", name, err)
		}
	}
	return nil
}

func (t *tree) showSystem(name string) error {
	info, err := os.Lstat(hostDir + name)
	if err != nil || !isPublic(info) {
		return nil //nolint:nilerr // What is missing or private on this host is left out.
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		link, err := os.Readlink(hostDir + name)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(rootDir+path.Dir(name), 0o755); err != nil {
			return err
		}
		return os.Symlink(link, rootDir+name)
	}
	if err := t.show(hostDir+name, name, noSuidOrDev|unix.MS_RDONLY); err != nil {
		return err
	}
	// The root of a namespace with only one id is usually an ordinary user on the host, who does
	// not own the system's directories and needs no guard.
	owns := t.plan.Host.HasNobody || info.Sys().(*syscall.Stat_t).Uid == ID
	if t.plan.Host.Root && owns && info.IsDir() {
		return t.guardPrivate(name)
	}
	return nil
}

// guardPrivate keeps a command that is root on the host from reading the files of a system directory
// that other users cannot read. An overlay does that in constant time. The entries are checked one
// by one instead where an overlay is impossible, as over a directory with mounts inside; in /etc, whose
// directories are too small to be worth one; and in /sys, where the kernel would log each refused overlay.
func (t *tree) guardPrivate(dir string) error {
	if t.plan.Host.HasNobody && !within(dir, "/etc") && !within(dir, "/sys") {
		if staged, err := t.overlayAsNobody(hostDir + dir); err == nil {
			return t.move(staged, dir)
		}
	}
	entries, err := os.ReadDir(hostDir + dir)
	if err != nil {
		return err
	}
	var private []string
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			continue
		}
		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || !isPublic(info):
			private = append(private, entry.Name())
		case info.IsDir():
			if err := t.guardPrivate(path.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	if len(private) == 0 {
		return nil
	}
	return t.rebuild(dir, private...)
}

// overlayAsNobody stages an overlay through which only public files can be read. That works because an
// overlay checks each access twice: as the process that asks, and as the one that mounted it.
func (t *tree) overlayAsNobody(source string) (string, error) {
	staged, err := t.newDir("", 0o755)
	if err != nil {
		return "", err
	}
	lower, err := openAll(source, emptyDir) // without an upper layer there must be two
	if err != nil {
		return "", err
	}
	defer closeAll(lower)
	return staged, onOwnThread(func() error {
		err := errors.Join(unix.Setfsgid(Nobody), unix.Setfsuid(Nobody), setCapabilities(1<<unix.CAP_SYS_ADMIN))
		if err != nil {
			return err
		}
		return mountOverlay(staged, unix.MS_RDONLY, "lowerdir="+fdPath(lower[0])+":"+fdPath(lower[1]))
	})
}

// isPublic reports whether every user may read a file, or list and enter a directory.
func isPublic(info fs.FileInfo) bool {
	needed := fs.FileMode(0o004)
	if info.IsDir() {
		needed = 0o005
	}
	return info.Mode()&needed == needed
}
