package dataset

import "path/filepath"

// Holds reports whether path, which need not exist, is a dataset's
// folder or a reserved place in one, as it is spelled or through links.
func Holds(path string) bool {
	path, _ = filepath.Abs(path)
	if Is(path) {
		return true
	}
	for _, place := range []string{path, ThroughLinks(path)} {
		for ; place != filepath.Dir(place); place = filepath.Dir(place) {
			if Reserved(filepath.Base(place)) && Is(filepath.Dir(place)) {
				return true
			}
		}
	}
	return false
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
