package testbed

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// listing holds the files and links of a work tree, by path.
type listing map[string]listed

type listed struct {
	// mode has the type and the owner's right to execute, as git keeps them.
	mode fs.FileMode
	size int64
	sum  [sha256.Size]byte
}

// list reads a tree in which nothing is running. Given an earlier listing, it
// reads the contents of that one's files alone.
func (b *Workspace) list(t *tree, earlier listing) (listing, error) {
	files := listing{}
	var walk func(dir string) error
	walk = func(dir string) error {
		folder, err := t.root.Open(dir)
		if err != nil {
			return err
		}
		entries, err := folder.ReadDir(0)
		folder.Close()
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			info, err := t.root.Lstat(name)
			if err != nil || strings.EqualFold(entry.Name(), ".git") || len(name) > maxPath {
				continue
			}
			if wanted := map[bool]fs.FileMode{true: 0o700, false: 0o400}[info.IsDir()]; info.Mode()&wanted != wanted {
				_ = t.root.Chmod(name, info.Mode().Perm()|wanted) // If that fails, so does the reading.
			}
			file := listed{mode: info.Mode() & (fs.ModeType | 0o100), size: info.Size()}
			switch _, known := earlier[name]; {
			case info.IsDir():
				err = walk(name)
			case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
			case earlier != nil && !known, file.size > b.lab.limits.FileBytes:
				files[name] = file
			default:
				file.sum, err = sumOf(t.root, name, info)
				files[name] = file
			}
			if err != nil {
				return err
			}
		}
		return err
	}
	_ = os.Chmod(t.files, 0o755)
	return files, walk(".")
}

// maxPath keeps a path short enough to be checked out anywhere.
const maxPath = 2000

func sumOf(root *os.Root, name string, info fs.FileInfo) (sum [sha256.Size]byte, err error) {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := root.Readlink(name)
		return sha256.Sum256([]byte(target)), err
	}
	file, err := root.Open(name)
	if err != nil {
		return sum, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return [sha256.Size]byte(hash.Sum(nil)), err
}
