package language

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxManifest bounds a manifest or lock file, which is read whole.
const maxManifest = 32 << 20

// Manifests reads files of one tree and remembers them, so that its digest
// covers exactly the files that a plan was made from.
type Manifests struct {
	tree  fs.FS
	Files map[string]string
}

// NewManifests starts reading tree.
func NewManifests(tree fs.FS) *Manifests {
	return &Manifests{tree: tree, Files: map[string]string{}}
}

// Read returns a file's text. One that is missing, too large or reached through
// a link out of the tree is not there.
func (m *Manifests) Read(name string) (text string, ok bool) {
	info, err := fs.Stat(m.tree, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxManifest {
		return "", false
	}
	data, err := fs.ReadFile(m.tree, name)
	if err != nil {
		return "", false
	}
	m.Files[name] = string(data)
	return string(data), true
}

// Mention reports whether any file that was read contains text.
func (m *Manifests) Mention(text string) bool {
	for _, content := range m.Files {
		if strings.Contains(content, text) {
			return true
		}
	}
	return false
}

// Digest identifies the files that were read.
func (m *Manifests) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(m.Files)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(m.Files[name]), m.Files[name])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Digests is the [Facts.Digests] of two sides: one digest if they agree, and
// else both.
func Digests(base, fix *Manifests) []string {
	return slices.Compact([]string{base.Digest(), fix.Digest()})
}

// HasAny reports whether tree has one of the named files.
func HasAny(tree fs.FS, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(tree, name)
		return err == nil
	})
}

// Above lists dir and the directories above it that have one of the named files, the nearest first.
func Above(tree fs.FS, dir string, names ...string) []string {
	var dirs []string
	for ; ; dir = path.Dir(dir) {
		if sub, err := fs.Sub(tree, dir); err == nil && HasAny(sub, names...) {
			dirs = append(dirs, dir)
		}
		if dir == "." || dir == "/" {
			return dirs
		}
	}
}

// Text reads a file that is no part of any digest. One that is missing is empty.
func Text(tree fs.FS, name string) string {
	text, _ := NewManifests(tree).Read(name)
	return text
}

// Walk visits the files of tree. It skips hidden directories, and directories with one of the given names.
func Walk(tree fs.FS, visit func(name string), skipped ...string) {
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error { // What cannot be read is not there.
		switch {
		case entry == nil || name == ".":
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(skipped, entry.Name())):
			return fs.SkipDir
		case !entry.IsDir():
			visit(name)
		}
		return nil
	})
}

// ReadGlobs reads the files that the globs match.
func (m *Manifests) ReadGlobs(globs []string) {
	for _, glob := range globs {
		names, _ := doublestar.Glob(m.tree, glob, doublestar.WithNoFollow()) // A bad glob matches nothing.
		for _, name := range names {
			m.Read(name)
		}
	}
}

// FirstGroup returns what the first group of pattern matches in text, or "".
func FirstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// SortedSet returns a sorted copy of values, without repeats.
func SortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
