package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/fixmine/fixmine/internal/cache"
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
	if err != nil {
		return spill{}, err
	}
	for {
		name, err := os.MkdirTemp(parent, spillPattern)
		if err != nil {
			return spill{}, err
		}
		s, err := lockSpill(name, unix.LOCK_EX)
		if !os.IsNotExist(err) { // Otherwise a sweep has removed it before it was locked.
			return s, err
		}
	}
}

// lockSpill fails if the directory is gone by the time that it has the lock.
func lockSpill(name string, how int) (spill, error) {
	dir, err := os.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return spill{}, err
	}
	err = unix.Flock(int(dir.Fd()), how)
	if err == nil {
		_, err = os.Lstat(name)
	}
	if err != nil {
		dir.Close()
		return spill{}, err
	}
	return spill{dir}, nil
}

func (s spill) path() string { return s.dir.Name() }

// remove leaves what it cannot delete to a later sweep.
func (s spill) remove() {
	_ = cache.Remove(s.path()) // The overlay and the command both leave directories that their owner cannot open.
	s.dir.Close()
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
