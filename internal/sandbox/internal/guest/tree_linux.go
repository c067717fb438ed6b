package guest

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// tree builds the command's root directory. Each mount is finished on the stage
// and only then moved to its target, so no flag is ever set through a path that
// another sandbox could be changing.
type tree struct {
	plan   *Plan
	serial int
}

func buildTree(plan *Plan) (*tree, error) {
	t := &tree{plan: plan}
	if err := mount("tmpfs", storeDir, "tmpfs", noSuidOrDev, fmt.Sprintf("mode=755,size=%d", plan.StoreBytes)); err != nil {
		return nil, err
	}
	for _, step := range []func() error{t.addFiles, t.addProc, t.addDevices, t.addTemporary, t.addSystem} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	for _, m := range plan.Mounts {
		if err := t.addMount(m); err != nil {
			return nil, fmt.Errorf("showing %s at %s: %w", m.Source, m.Target, err)
		}
	}
	return t, nil
}

func (t *tree) addFiles() error {
	for name, text := range t.plan.Files {
		if err := os.MkdirAll(rootDir+path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(rootDir+name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addTemporary() error {
	const shared = fs.ModeSticky | 0o777
	for target, mode := range map[string]fs.FileMode{"/tmp": shared, "/var/tmp": shared, "/dev/shm": shared, t.plan.Home: 0o755} {
		dir, err := t.newDir(storeDir, mode)
		if err != nil {
			return err
		}
		if err := t.show(dir, target, noSuidOrDev); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addMount(m Mount) error {
	source := hostDir + m.Source
	switch m.Kind {
	case ReadOnly:
		return t.show(source, m.Target, noSuidOrDev|unix.MS_RDONLY)
	case Writable:
		return t.show(source, m.Target, noSuidOrDev)
	case Overlay:
		if staged, err := t.overlay(source); err == nil {
			return t.move(staged, m.Target)
		}
	}
	duplicate := t.newName(storeDir)
	if err := copyTree(source, duplicate); err != nil {
		return err
	}
	return t.show(duplicate, m.Target, noSuidOrDev)
}

// show binds a path of the stage at target, with flags for [tree.restrict].
func (t *tree) show(source, target string, flags uintptr) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	staged := t.newName("")
	if err := makePoint(unix.AT_FDCWD, staged, info.IsDir()); err != nil {
		return err
	}
	if err := bind(source, staged); err != nil {
		return err
	}
	if err := t.restrict(staged, flags); err != nil {
		return err
	}
	return t.move(staged, target)
}

// move takes a finished mount from the stage to its target.
func (t *tree) move(staged, target string) error {
	info, err := os.Stat(staged)
	if err != nil {
		return err
	}
	point, err := t.openMountPoint(target, info.IsDir())
	if err != nil {
		return err
	}
	defer unix.Close(point)
	return mount(staged, fdPath(point), "", unix.MS_MOVE, "")
}

func (t *tree) newName(parent string) string {
	t.serial++
	return fmt.Sprintf("%s/%d", parent, t.serial)
}

// newDir makes a directory with exactly the given mode.
func (t *tree) newDir(parent string, mode fs.FileMode) (string, error) {
	dir := t.newName(parent)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, mode)
}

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
