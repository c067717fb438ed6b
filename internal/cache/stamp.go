package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/fixmine/fixmine/internal/disk"
)

const stampSuffix = ".stamp"

// Listing hashes the name, size and modification time of each file in dir, and whether it can be listed.
// It reads no file, so it is quick, but misses damage that changes none of those.
func Listing(dir string) string {
	hash := sha256.New()
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		fmt.Fprintf(hash, "%q %v\n", name, err == nil)
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(hash, info.Size(), info.ModTime().Unix())
			}
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Stamp records the [Listing] of dir. Call it when the last writer is done.
func Stamp(dir string) error { return disk.WriteBytes(dir+stampSuffix, []byte(Listing(dir))) }

// Unstamp removes the stamp of dir, before the next writer starts. It reports whether there
// was a stamp (there is none after a kill), and whether dir has changed since.
func Unstamp(dir string) (stamped, changed bool) {
	stamp, err := os.ReadFile(dir + stampSuffix)
	if err != nil {
		return false, false
	}
	changed = strings.TrimSpace(string(stamp)) != Listing(dir)
	_ = os.Remove(dir + stampSuffix) // If it stays, the directory only looks changed next time.
	return true, changed
}

// Reopen unstamps dir, empties it if it has changed, and makes sure that it is there.
func Reopen(dir string) (emptied bool, err error) {
	_, emptied = Unstamp(dir)
	if emptied {
		err = Remove(dir)
	}
	return emptied, errors.Join(err, os.MkdirAll(dir, 0o755))
}
