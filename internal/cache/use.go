package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/disk"
)

// Each entry has two files beside it: the lock that its users share, and its label.
// The label's modification time is the time of the entry's last use.
const (
	useSuffix   = ".use"
	labelSuffix = ".label"
)

// Use protects an entry from [Dir.Clean] until the result is closed. It does nothing for a path
// that is not an entry. label, unless empty, says what the entry is for.
func (d Dir) Use(ctx context.Context, path, label string) (io.Closer, error) {
	resolved, _ := filepath.EvalSymlinks(d.Path())
	root := filepath.Dir(filepath.Dir(path))
	inCache := root == d.Path() || root == resolved
	if !inCache || !keyShape.MatchString(filepath.Base(path)) {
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
	}
	if err != nil {
		return false, err
	}
	return true, errors.Join(do(), held.Close())
}
