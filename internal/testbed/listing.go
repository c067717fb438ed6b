package testbed

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// maxPath keeps a path short enough to be checked out anywhere.
const maxPath = 2000

// listing holds the files and links of a work tree, by path.
type listing map[string]listed

type listed struct {
	// Mode has the type and the owner's right to execute, as git keeps them.
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	// Sum is the SHA-256 of the contents in base64, if they were read.
	Sum string `json:"sum"`
}

// list reads a tree in which nothing is running. It does not read the contents of a file
// that is larger than maxSize, or that is missing from an earlier listing if one is given.
func list(root *os.Root, earlier listing, maxSize int64) (listing, error) {
	files := listing{}
	// fs.WalkDir would refuse the names that are not UTF-8.
	var walk func(dir string) error
	walk = func(dir string) error {
		opened, err := root.Open(dir)
		if err != nil {
			return err
		}
		entries, err := opened.ReadDir(0)
		opened.Close()
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			info, err := root.Lstat(name)
			if err != nil || strings.EqualFold(entry.Name(), ".git") || len(name) > maxPath {
				continue
			}
			makeReadable(root, name, info)
			file := listed{Mode: info.Mode() & (fs.ModeType | 0o100), Size: info.Size()}
			_, known := earlier[name]
			switch {
			case info.IsDir():
				err = walk(name)
			case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
			case earlier != nil && !known, file.Size > maxSize:
				files[name] = file
			default:
				file.Sum, err = sum(root, name, info)
				files[name] = file
			}
			if err != nil {
				return err
			}
		}
		return err
	}
	_ = os.Chmod(root.Name(), 0o755)
	return files, walk(".")
}

// makeReadable gives back the rights that an agent may have taken away. If that fails, so does the reading.
func makeReadable(root *os.Root, name string, info fs.FileInfo) {
	needed := fs.FileMode(0o400)
	if info.IsDir() {
		needed = 0o700
	}
	if info.Mode()&needed != needed {
		_ = root.Chmod(name, info.Mode().Perm()|needed)
	}
}

func sum(root *os.Root, name string, info fs.FileInfo) (string, error) {
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := root.Readlink(name)
		sum := sha256.Sum256([]byte(target))
		return base64.StdEncoding.EncodeToString(sum[:]), err
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return base64.StdEncoding.EncodeToString(hash.Sum(nil)), err
}
