package disk

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// LinkOrCopy makes each plain file at or below from show at the same place below to. With link,
// that is a hard link where one can be had, which is safe for files that only [Write] changes.
// A file that to has already stays, unless it is the older. from need not exist.
func LinkOrCopy(from, to string, link bool) error {
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if source == from && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), unfinished) {
			return err
		}
		below, _ := filepath.Rel(from, source) // The walk began there.
		target := filepath.Join(to, below)
		info, err := entry.Info()
		if had, missing := os.Stat(target); err != nil || missing == nil && !had.ModTime().Before(info.ModTime()) {
			return err
		}
		temp := filepath.Join(filepath.Dir(target), unfinished+rand.Text())
		if link && os.MkdirAll(filepath.Dir(target), 0o755) == nil && os.Link(source, temp) == nil {
			return os.Rename(temp, target)
		}
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := Write(target, func(w io.Writer) error { _, err := io.Copy(w, file); return err }); err != nil {
			return err
		}
		return os.Chtimes(target, info.ModTime(), info.ModTime())
	})
}
