package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
)

// Holds reports whether path, which need not exist, is a dataset's
// directory or a reserved place in one, as it is spelled or through links.
func Holds(path string) bool {
	return Is(Resolve(path)) || reservedPlace(path) != ""
}

// reservedPlace returns the name in a dataset's directory at or below which path lies, if that is fixmine's own.
func reservedPlace(path string) string {
	spelled, _ := filepath.Abs(path)
	for _, place := range []string{spelled, Resolve(path), ThroughLinks(Resolve(path))} {
		for ; place != filepath.Dir(place); place = filepath.Dir(place) {
			parent := filepath.Dir(place)
			// A directory that is mined will be a dataset.
			if Reserved(filepath.Base(place)) && (Is(parent) || exists(filepath.Join(parent, stateDir, "lock"))) {
				return filepath.Base(place)
			}
		}
	}
	return ""
}

// CheckOutput refuses a path for a command's output that is a dataset's or git's to write.
func CheckOutput(path string) error {
	if Holds(path) {
		return usage.Errorf("cannot write to %s: that place belongs to a dataset; give another path", path)
	}
	return checkOutsideGit(path)
}

func checkOutsideGit(path string) error {
	if slices.Contains(strings.Split(ThroughLinks(Resolve(path)), string(filepath.Separator)), ".git") {
		return usage.Errorf("cannot write to %s: that place belongs to git; give another path", path)
	}
	return nil
}

// Resolve returns the one absolute spelling of path, and follows each link but one at its end.
// The system and [filepath.Clean] disagree on a ".." that follows a link or a missing directory,
// so without this a command could check one place and replace another.
func Resolve(path string) string {
	resolved := string(filepath.Separator)
	if !filepath.IsAbs(path) {
		resolved, _ = os.Getwd()
	}
	for name := range strings.SplitSeq(path, string(filepath.Separator)) {
		if name != "" {
			resolved = filepath.Join(ThroughLinks(resolved), name)
		}
	}
	return resolved
}

// ThroughLinks follows the links in as much of path as exists.
func ThroughLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(ThroughLinks(parent), filepath.Base(path))
	}
	return path
}
