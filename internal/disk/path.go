package disk

import (
	"os"
	"path/filepath"
)

// Absolute is [filepath.Abs]. It returns the path unchanged if the working directory is not known.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// SameFile reports whether both paths exist and lead to one file or directory.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// MayExist reports whether something is at path, or may be there but cannot be seen.
func MayExist(path string) bool {
	_, err := os.Stat(path)
	return !IsAbsent(err)
}
