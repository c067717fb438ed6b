package guest

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	handleFlags = unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC
	maxLinks    = 40 // as in the kernel
)

// openMountPoint opens the mount point for target, and creates the parts of its path that are missing.
//
// The path may lead through mounts that untrusted code wrote, or is writing
// now. So the kernel never follows a link here: each is read, and resolved
// inside the command's root as the command would.
func (t *tree) openMountPoint(target string, isDir bool) (int, error) {
	at := "/"
	rest := split(target)
	for links := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		fd, err := openInRoot(next)
		if errors.Is(err, unix.ENOENT) {
			if err = t.create(next, isDir || len(rest) > 0); err == nil {
				fd, err = openInRoot(next)
			}
		}
		if err != nil {
			return 0, fmt.Errorf("making the mount point %s: %w", next, err)
		}
		link, isLink := readLink(fd)
		unix.Close(fd)
		if !isLink {
			at = next
			continue
		}
		links++
		if links > maxLinks {
			return 0, fmt.Errorf("following %s: %w", next, unix.ELOOP)
		}
		if path.IsAbs(link) {
			at = "/"
		}
		rest = append(split(link), rest...)
	}
	if at == "/" {
		return 0, errors.New("the target is the root directory")
	}
	fd, err := openInRoot(at)
	if err != nil {
		return 0, err
	}
	if _, isLink := readLink(fd); isLink || isDirectory(fd) != isDir {
		unix.Close(fd)
		return 0, fmt.Errorf("%s exists, but a file cannot be mounted on a directory, nor a directory on a file", at)
	}
	return fd, nil
}

// create makes a mount point, even inside a read-only mount.
func (t *tree) create(name string, isDir bool) error {
	try := func() error {
		parent, err := openInRoot(path.Dir(name))
		if err != nil {
			return err
		}
		defer unix.Close(parent)
		return makePoint(parent, path.Base(name), isDir)
	}
	err := try()
	if errors.Is(err, unix.EROFS) {
		if err = t.rebuild(path.Dir(name)); err == nil {
			err = try()
		}
	}
	if errors.Is(err, unix.EEXIST) {
		return nil // another sandbox on the same writable mount was faster
	}
	return err
}

// rebuild covers a directory of the command's root with a new one on the stage that has the same
// entries, except those to omit. That lets a read-only directory gain or lose entries without
// any change on the host.
func (t *tree) rebuild(dir string, omit ...string) error {
	old, err := openInRoot(dir)
	if err != nil {
		return err
	}
	defer unix.Close(old)
	entries, err := os.ReadDir(fdPath(old))
	if err != nil {
		return err
	}
	staged, err := t.newDir("", 0o755)
	if err != nil {
		return err
	}
	if err := bind(staged, staged); err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(omit, entry.Name()) {
			continue
		}
		if err := mirror(old, entry.Name(), staged); err != nil {
			return fmt.Errorf("showing %s: %w", path.Join(dir, entry.Name()), err)
		}
	}
	return mount(staged, fdPath(old), "", unix.MS_MOVE, "")
}

// mirror shows one entry of an open directory in the directory dir.
func mirror(parent int, name, dir string) error {
	fd, err := unix.Openat(parent, name, handleFlags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	twin := path.Join(dir, name)
	if link, isLink := readLink(fd); isLink {
		return os.Symlink(link, twin)
	}
	if err := makePoint(unix.AT_FDCWD, twin, isDirectory(fd)); err != nil {
		return err
	}
	return bind(fdPath(fd), twin)
}

// openInRoot opens a clean path of the command's root, and follows no link.
func openInRoot(name string) (int, error) {
	fd, err := unix.Open(rootDir, handleFlags, 0)
	for _, part := range split(name) {
		if err != nil {
			break
		}
		parent := fd
		fd, err = unix.Openat(parent, part, handleFlags, 0)
		unix.Close(parent)
	}
	return fd, err
}

func makePoint(parent int, name string, isDir bool) error {
	if isDir {
		return unix.Mkdirat(parent, name, 0o755)
	}
	return unix.Mknodat(parent, name, unix.S_IFREG|0o644, 0)
}

func readLink(fd int) (string, bool) {
	var text [unix.PathMax]byte
	n, err := unix.Readlinkat(fd, "", text[:])
	if err != nil {
		return "", false
	}
	return string(text[:n]), true
}

func isDirectory(fd int) bool {
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

func split(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}
