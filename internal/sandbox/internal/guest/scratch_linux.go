package guest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// overlay stages a writable view of the directory source.
func (t *tree) overlay(source string) (string, error) {
	info, err := os.Stat(source)
	if err != nil {
		return "", err
	}
	layers := storeDir
	if t.plan.Spill != "" {
		layers = hostDir + t.plan.Spill
	}
	upper, upperErr := t.newDir(layers, info.Mode())
	work, workErr := t.newDir(layers, 0o700)
	staged, stagedErr := t.newDir("", 0o755)
	if err := errors.Join(upperErr, workErr, stagedErr); err != nil {
		return "", err
	}
	// Without extended attributes the mount succeeds, but a deleted directory cannot be
	// created again. tmpfs has them from Linux 6.6.
	if err := unix.Setxattr(work, "user.probe", []byte{1}, 0); err != nil {
		return "", err
	}
	// Descriptors need no quoting, and keep host paths out of mountinfo.
	fds, err := openAll(source, upper, work)
	if err != nil {
		return "", err
	}
	defer closeAll(fds)
	// The upper layer is thrown away, so the option volatile turns off syncing.
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,volatile", fdPath(fds[0]), fdPath(fds[1]), fdPath(fds[2]))
	return staged, mountOverlay(staged, 0, options)
}

func (t *tree) canOverlay() bool {
	_, err := t.overlay(emptyDir)
	return err == nil
}

func mountOverlay(target string, flags uintptr, layers string) error {
	// A user namespace cannot have xino, and the kernel would log that each time.
	return mount("overlay", target, "overlay", noSuidOrDev|flags, layers+",userxattr,xino=off")
}

// copyTree copies files, directories and links with their modes and times, which
// build tools rely on. It follows no link and leaves other kinds of file out.
func copyTree(source, target string) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(link, target)
	case fs.ModeDir:
		err = copyEntries(source, target)
	case 0:
		err = copyFile(source, target)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(target, info.Mode()), os.Chtimes(target, time.Time{}, info.ModTime()))
}

func copyEntries(source, target string) error {
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	if err := os.Mkdir(target, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := copyTree(filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(source, target string) error {
	in, err := os.OpenFile(source, os.O_RDONLY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
