package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const (
	// spillParent is on disk even where /tmp is in memory.
	spillParent  = "/var/tmp"
	spillPattern = "fixmine-scratch-*"
)

// spill is the host directory that takes one run's writes to overlays, on kernels
// that cannot keep them in memory. It is locked while in use, so one that is
// not locked was left by a killed caller.
type spill struct{ dir *os.File }

func newSpill(parent string) (spill, error) {
	parent, err := realPath(parent)
	for err == nil {
		var name string
		if name, err = os.MkdirTemp(parent, spillPattern); err != nil {
			break
		}
		var s spill
		if s, err = lockSpill(name, unix.LOCK_EX); err == nil {
			if _, err = os.Lstat(name); err == nil {
				return s, nil
			}
			s.dir.Close()
		}
		if os.IsNotExist(err) {
			err = nil // a sweep came before the lock
		}
	}
	return spill{}, fmt.Errorf("making a folder for scratch mounts: %w", err)
}

func lockSpill(name string, how int) (spill, error) {
	dir, err := os.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return spill{}, err
	}
	if err := unix.Flock(int(dir.Fd()), how); err != nil {
		dir.Close()
		return spill{}, err
	}
	return spill{dir}, nil
}

func (s spill) path() string { return s.dir.Name() }

// remove leaves what it cannot delete to a later sweep.
func (s spill) remove() {
	defer s.dir.Close()
	// The overlay and the command both leave directories that are closed to their owner.
	_ = filepath.WalkDir(s.path(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.path())
}

// sweepSpills removes this user's spills that are no longer in use.
func sweepSpills(parent string) {
	names, _ := filepath.Glob(filepath.Join(parent, spillPattern))
	for _, name := range names {
		var stat unix.Stat_t
		if unix.Lstat(name, &stat) != nil || int(stat.Uid) != os.Geteuid() {
			continue
		}
		if s, err := lockSpill(name, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			s.remove()
		}
	}
}
