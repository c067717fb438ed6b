// Package cache lays out the directory that runs of fixmine share. All of it can
// be deleted between runs.
//
//	agents/KEY/              installs of agents
//	demo/KEY/                the demo's repository
//	mirrors/KEY/             bare clones of repositories given by URL
//	trackers/KEY/            what a forge has answered about one project
//	work/SCOPE/install/      downloads, and the environment being installed
//	work/SCOPE/envs/KEY/     finished environments: third-party code only
//	work/SCOPE/compiled/KEY/ the build cache of an environment's third-party code
//	work/SCOPE/builds/       build caches of validation; never shown to an agent
//	work/SCOPE/grades/       the grades that patches got on this machine
//	tmp/RANDOM/              the trees of one process
package cache

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/fixmine/fixmine/internal/disk"
)

// The directories of a scope.
const (
	Install      = "install"
	Environments = "envs"
	Compiled     = "compiled"
	Builds       = "builds"
	Grades       = "grades"
)

const keyBytes = 12

var (
	keyShape  = regexp.MustCompile(`^[0-9a-f]{24}$`)
	tempShape = regexp.MustCompile(`^[A-Z2-7]{26,}$`)
)

// Dir is the cache directory.
type Dir string

// Open finds the cache directory and makes it if need be.
func Open() (Dir, error) {
	path := os.Getenv("FIXMINE_CACHE")
	if path == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding the cache folder: %w; set FIXMINE_CACHE", err)
		}
		path = filepath.Join(base, "fixmine")
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return "", unwritable(err)
	}
	return Dir(path), nil
}

func unwritable(err error) error {
	return fmt.Errorf("writing to the cache folder: %w; set FIXMINE_CACHE to a folder that you can write to", err)
}

// CheckWritable proves that this user can write to the cache.
func (d Dir) CheckWritable() error {
	_, done, err := d.Temp()
	if err != nil {
		return err
	}
	return done()
}

// Path names something in the cache.
func (d Dir) Path(parts ...string) string {
	return filepath.Join(append([]string{string(d)}, parts...)...)
}

// ScopeOf names the part of the cache that belongs to the code from one origin:
// a repository's or a dataset's path or URL. Code can write to its own scope
// alone. The name is salted, so that a dataset from elsewhere cannot claim the
// scope of a repository here.
func ScopeOf(origin string) (string, error) {
	d, err := Open()
	if err != nil {
		return "", err
	}
	// A link's target is written whole or not at all, and the first one stays.
	if err := os.Symlink(rand.Text(), d.Path("salt")); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", unwritable(err)
	}
	salt, err := os.Readlink(d.Path("salt"))
	return Key(salt, origin), err
}

// Key digests parts into a file name.
func Key(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:keyBytes])
}

// Temp makes a directory for this process, and clears away those that killed
// processes have left. Calling done removes it.
func (d Dir) Temp() (path string, done func() error, err error) {
	d.sweepTemp()
	path = d.Path("tmp", rand.Text())
	held, err := disk.TryLock(filepath.Join(path, "lock"))
	if err != nil {
		return "", nil, unwritable(err)
	}
	return path, func() error { return errors.Join(Remove(path), held.Close()) }, nil
}

func (d Dir) sweepTemp() {
	others, _ := os.ReadDir(d.Path("tmp"))
	for _, other := range others {
		path := d.Path("tmp", other.Name())
		// A new directory may not be locked yet. Once it holds more than its lock, it has been.
		inside, _ := os.ReadDir(path)
		info, err := other.Info()
		if err != nil || !info.IsDir() || !tempShape.MatchString(other.Name()) {
			continue
		}
		if len(inside) > 0 && !exists(filepath.Join(path, "lock")) { // It is someone else's.
			continue
		}
		if len(inside) > 1 || time.Since(info.ModTime()) > time.Minute {
			if held, err := disk.TryLock(filepath.Join(path, "lock")); err == nil {
				_ = errors.Join(Remove(path), held.Close())
			}
		}
	}
}

// InUse reports whether the process that made a directory with [Dir.Temp] is alive.
func InUse(path string) bool {
	if _, err := os.Stat(path); err != nil {
		return false
	}
	held, err := disk.TryLock(filepath.Join(path, "lock"))
	return err != nil || held.Close() != nil
}

// Remove deletes a directory that sandboxed code has written to, whatever
// permissions it left behind.
func Remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // What still cannot be removed is reported below.
		}
		return nil
	})
	return os.RemoveAll(path)
}
