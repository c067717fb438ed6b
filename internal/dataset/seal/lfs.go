package seal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/fixmine/fixmine/internal/git"
)

// maxPointerSize is set by the Git LFS specification.
const maxPointerSize = 1024

var (
	sha256Shape  = regexp.MustCompile(`^[0-9a-f]{64}$`)
	pointerShape = regexp.MustCompile(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n` +
		`oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,18})\s*$`)
)

// pointer is what git holds in the place of a Git LFS file.
type pointer struct {
	sum  string
	size int64
	// path is where a tree has the pointer, if that is known.
	path string
}

func parsePointer(data []byte) (pointer, bool) {
	if len(data) > maxPointerSize {
		return pointer{}, false
	}
	match := pointerShape.FindSubmatch(data)
	if match == nil {
		return pointer{}, false
	}
	size, _ := strconv.ParseInt(string(match[2]), 10, 64) // Eighteen digits fit.
	return pointer{sum: string(match[1]), size: size}, true
}

// fits reports whether path is a regular file of the pointer's size.
func (p pointer) fits(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == p.size
}

// CopyLargeFile writes the contents of one of the record's LargeFiles to w.
func (s *Snapshot) CopyLargeFile(w io.Writer, sum string) error {
	return copyVerified(w, s.largeFiles[sum], sum)
}

func copyVerified(w io.Writer, path, sum string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("the Git LFS contents at %s are missing; fetch them again", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, hash), file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != sum {
		return fmt.Errorf("the Git LFS contents at %s are damaged; remove the file and fetch it again", path)
	}
	return nil
}

// replacePointers replaces the pointers in the work tree with the stored contents.
// The index keeps the pointers, as it does under Git LFS.
func (c *checkout) replacePointers(ctx context.Context, ix index, files []git.Entry) error {
	var replaced []git.Entry
	for _, file := range files {
		done, err := c.replacePointer(ix.workTree, file.Path)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("checking out %q: %w", file.Path, err)
		}
		if done {
			replaced = append(replaced, file)
		}
	}
	if len(replaced) == 0 {
		return nil
	}
	// This keeps git from showing the files as changed, and from restoring the pointers.
	_, err := ix.run(ctx, pathList(replaced), "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

func (c *checkout) replacePointer(dir, name string) (bool, error) {
	path, err := withoutLinks(dir, name)
	if err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxPointerSize+1))
	p, _ := parsePointer(data)
	if err != nil || c.largeFiles[p.sum] == "" {
		return false, err
	}
	return true, errors.Join(file.Truncate(0), c.CopyLargeFile(io.NewOffsetWriter(file, 0), p.sum), file.Close())
}
