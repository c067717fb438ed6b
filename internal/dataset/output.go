package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/internal/usage"
)

// OutputFile returns the file to write for a path, with its links followed. It refuses what [CheckOutput] refuses, and
// anything that exists, except an empty file or an earlier output. isOwn recognises such an output, and own names it.
func OutputFile(path, own string, isOwn func(*bufio.Reader) bool) (string, error) {
	if err := CheckOutput(path); err != nil {
		return "", err
	}
	place := ThroughLinks(Resolve(path))
	info, err := os.Lstat(place)
	if errors.Is(err, fs.ErrNotExist) {
		return place, nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, err)
	}
	taken := usage.Errorf("cannot write %s: something is there that is no earlier %s; give a new path, or remove it", path, own)
	if !info.Mode().IsRegular() {
		return "", taken
	}
	file, err := os.Open(place)
	if err != nil {
		return "", fmt.Errorf("cannot tell what %s would replace: %w", path, err)
	}
	defer file.Close()
	if info.Size() > 0 && !isOwn(bufio.NewReader(file)) {
		return "", taken
	}
	return place, nil
}
