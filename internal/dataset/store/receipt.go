package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// FinishShare marks the shard as done, with a digest of each part of the state that a merge rests on.
func (s Store) FinishShare(share Share) (err error) {
	parts := []string{"mined.jsonl", "verdicts", "images", "written", "vetted"}
	if share.Run != "" {
		parts = append(parts, path.Join("runs", share.Run))
	}
	share.Done = true
	share.Parts = map[string]string{}
	for _, part := range parts {
		if share.Parts[part], err = s.digest(part); err != nil {
			return err
		}
	}
	return s.SaveShare(share)
}

// CheckShare names the first part that is not as the shard left it.
func (s Store) CheckShare(share Share) error {
	for _, part := range slices.Sorted(maps.Keys(share.Parts)) {
		if !filepath.IsLocal(part) {
			return fmt.Errorf("%s %w", s.path("shard.json"), ErrDamaged)
		} else if now, err := s.digest(part); err != nil {
			return err
		} else if now != share.Parts[part] {
			return fmt.Errorf("%s %w, or has changed since the shard was done", s.path(part), ErrDamaged)
		}
	}
	return nil
}

// digest covers a file, or those below a directory. It passes over locks and hidden files, which archivers add.
func (s Store) digest(part string) (string, error) {
	all := sha256.New()
	root := s.path(part)
	buffer := make([]byte, 1<<16)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if name == root && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || !entry.Type().IsRegular() || entry.Name() == "lock" || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.CopyBuffer(all, struct{ io.Reader }{file}, buffer) // A file's own WriteTo would make a buffer each time.
		fmt.Fprintf(all, "\x00%s\x00%d\x00", strings.TrimPrefix(name, root), size)
		return err
	})
	return fmt.Sprintf("%x", all.Sum(nil)), err
}
