// Package disk reads and writes files safely. It has four parts:
//
//   - [Write] is atomic: a reader, or a run after a crash, finds the old contents or the new, never a part.
//   - A record ([WriteRecord]) is a JSON value with a checksum, so that damage is noticed.
//   - [Lock] makes processes take turns. The system releases a lock when its process dies, so none is ever stale.
//   - [ReadText] reads a file that an editor or a spreadsheet may have saved in any encoding, with any line ends.
package disk

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix starts the name of a file that is still being written.
const tempPrefix = ".tmp-"

// Write replaces path with what fill writes, and creates its directory if needed.
// When fill fails, path is left as it was.
func Write(path string, fill func(io.Writer) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The mode is given at creation, so that the user's umask applies.
	file, err := os.OpenFile(tempName(dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if err := fillAndRename(file, path, fill); err != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func tempName(dir string) string { return filepath.Join(dir, tempPrefix+rand.Text()) }

func fillAndRename(file *os.File, path string, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := fill(buffered); err != nil {
		return err
	}
	if err := errors.Join(buffered.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Sweep removes the temporary files that killed writers have left in dir. Nothing may be writing there.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), tempPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // A file that stays only wastes space.
		}
	}
}

// LinkOrCopy puts each regular file at or below from at the same place below to. from need not exist.
// If link is set, it makes hard links where it can, which is safe for files that only [Write] changes.
// An existing file is replaced only by a newer one.
func LinkOrCopy(from, to string, link bool) error {
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if source == from && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), tempPrefix) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative, _ := filepath.Rel(from, source) // Cannot fail: the walk began at from.
		target := filepath.Join(to, relative)
		if existing, err := os.Stat(target); err == nil && !existing.ModTime().Before(info.ModTime()) {
			return nil
		}
		temp := tempName(filepath.Dir(target))
		if link && os.MkdirAll(filepath.Dir(target), 0o755) == nil && os.Link(source, temp) == nil {
			return os.Rename(temp, target)
		}
		file, err := os.Open(source)
		if err != nil {
			return err
		}
		defer file.Close()
		err = Write(target, func(w io.Writer) error {
			_, err := io.Copy(w, file)
			return err
		})
		if err != nil {
			return err
		}
		return os.Chtimes(target, info.ModTime(), info.ModTime())
	})
}
