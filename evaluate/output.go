package evaluate

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
)

// outputPlace returns the file to write for a path, with its links followed. It refuses a place
// that belongs to a dataset, and whatever is there already but for an empty file or one that isOwn knows.
func outputPlace(path, own string, isOwn func(*bufio.Reader) bool) (string, error) {
	if err := dataset.CheckOutput(path); err != nil {
		return "", err
	}
	place := dataset.ThroughLinks(dataset.Resolve(path))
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
