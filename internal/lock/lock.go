// Package lock gives processes turns at a file. The system drops a lock when
// its process dies, so none is ever stale.
package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// HeldError says that another holder has the lock.
type HeldError struct {
	// Holder describes the process.
	Holder string
}

func (e *HeldError) Error() string { return "in use by " + e.Holder }

// Try takes the lock at path or fails at once with a [*HeldError]. Closing the
// file releases the lock.
func Try(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		holder, _ := os.ReadFile(path)
		err = &HeldError{Holder: cmp.Or(strings.TrimSpace(string(holder)), "another process")}
	} else if err == nil {
		if err = file.Truncate(0); err == nil {
			_, err = fmt.Fprintf(file, "process %d\n", os.Getpid())
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Wait takes the lock at path as soon as it is free.
func Wait(ctx context.Context, path string) (*os.File, error) {
	for {
		file, err := Try(path)
		if held := new(HeldError); !errors.As(err, &held) {
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
