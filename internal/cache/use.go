package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/disk"
)

// Beside an entry lie the lock that its users share, and a file with its label,
// whose time is that of its last use.
const (
	useSuffix   = ".use"
	labelSuffix = ".label"
)

// Use keeps [Dir.Clean] from an entry until the result is closed. A path outside
// the cache needs no keeping. label, unless empty, says what the entry is for.
func (d Dir) Use(ctx context.Context, path, label string) (io.Closer, error) {
	if root, _ := filepath.EvalSymlinks(d.Path()); filepath.Dir(filepath.Dir(path)) != d.Path() && filepath.Dir(filepath.Dir(path)) != root || !keyShape.MatchString(filepath.Base(path)) {
		return io.NopCloser(nil), nil
	}
	held, err := disk.LockShared(ctx, path+useSuffix)
	if err != nil {
		return nil, err
	}
	if label == "" {
		Touch(path + labelSuffix)
	} else if err := os.WriteFile(path+labelSuffix, []byte(label), 0o600); err != nil {
		return nil, errors.Join(unwritable(err), held.Close())
	}
	return held, nil
}

// IfUnused calls do only if no process is using the entry, and keeps them all out meanwhile.
func IfUnused(path string, do func() error) (unused bool, err error) {
	held, err := disk.TryLock(path + useSuffix)
	if _, busy := errors.AsType[*disk.LockedError](err); busy {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, errors.Join(do(), held.Close())
}
