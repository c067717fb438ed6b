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

// Listing digests the name, size and time of each file in dir. It reads none of
// them, so it is quick, and misses damage that changes none of the three.
func Listing(dir string) string {
	hash := sha256.New()
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // What cannot be read is listed as that.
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

// Stamp records how dir stands, when its last writer is done.
func Stamp(dir string) error { return disk.WriteBytes(dir+stampSuffix, []byte(Listing(dir))) }

// Unstamp comes before the next writer starts. It reports whether dir had a stamp,
// which it lacks after a kill, and whether it has changed since.
func Unstamp(dir string) (stamped, changed bool) {
	stamp, err := os.ReadFile(dir + stampSuffix)
	if err != nil {
		return false, false
	}
	changed = strings.TrimSpace(string(stamp)) != Listing(dir)
	_ = os.Remove(dir + stampSuffix) // If it stays, the folder only looks changed next time.
	return true, changed
}

// Reopen unstamps dir, empties it if it has changed, and makes sure that it is there.
func Reopen(dir string) (emptied bool, err error) {
	if _, emptied = Unstamp(dir); emptied {
		err = Remove(dir)
	}
	return emptied, errors.Join(err, os.MkdirAll(dir, 0o755))
}
