package testbed

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
)

func (l *Host) builds() string { return filepath.Join(l.work, cache.Builds) }

func (l *Host) buildCaches() []string {
	return []string{l.builds(), filepath.Join(l.work, cache.Compiled)}
}

// joinScope starts the use of the repository's caches. The last process to leave
// stamps the build caches, so the first to come finds any change made in between.
func (l *Host) joinScope(ctx context.Context, dir cache.Dir, label string) (io.Closer, error) {
	_, err := cache.IfUnused(l.work, func() error {
		for _, folder := range l.buildCaches() {
			if emptied, err := cache.Reopen(folder); err != nil {
				return err
			} else if emptied {
				l.warnOfDamage(folder)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	use, err := dir.Use(ctx, l.work, label)
	if err != nil {
		return nil, err
	}
	for _, folder := range l.buildCaches() {
		cache.Unstamp(folder) // Another process may have come and gone since.
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, errors.Join(err, use.Close())
		}
	}
	return use, nil
}

func (l *Host) leaveScope() error {
	err := l.use.Close()
	_, _ = cache.IfUnused(l.work, func() error { // Without a stamp, they are only trusted as they are.
		return errors.Join(cache.Stamp(l.buildCaches()[0]), cache.Stamp(l.buildCaches()[1]))
	})
	return err
}

func (l *Host) warnOfDamage(folder string) {
	l.warn(folder + " has changed since fixmine left it, and is made again")
}

// DropBuilds empties the validation cache. Nothing may be running on it.
func (l *Host) DropBuilds() error {
	return errors.Join(cache.Remove(l.builds()), os.MkdirAll(l.builds(), 0o755))
}
