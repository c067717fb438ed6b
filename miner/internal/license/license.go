// Package license names the licence of a commit's tree. It knows the common
// licences by their telling phrases, and prefers no answer to a guess.
package license

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
)

// Finder reads each distinct file once.
type Finder struct {
	objects *git.Objects
	known   map[string]string
}

// NewFinder returns a finder that reads from objects.
func NewFinder(objects *git.Objects) *Finder {
	return &Finder{objects: objects, known: map[string]string{}}
}

// sources are the files at the root that may tell, the most reliable first.
var sources = []struct {
	name *regexp.Regexp
	read func(text string) string
}{
	// The LGPL is a supplement to the GPL, and comes with a copy of it.
	{regexp.MustCompile(`(?i)^(?:copying|licen[cs]e)\.lesser`), recognise},
	{regexp.MustCompile(`(?i)^(?:(?:un)?licen[cs]e|copying)(?:\.(?:md|txt|rst))?$`), recognise},
	{all.LicenseFile, declared},
	{regexp.MustCompile(`(?i)^licen[cs]e[-_.]|[-_]licen[cs]e(?:\.(?:md|txt))?$`), recognise},
}

// At returns an SPDX id or expression, or "" where the licence is not known.
func (f *Finder) At(commit string) (string, error) {
	_, tree, err := f.objects.Read(commit + "^{tree}")
	if err != nil {
		return "", fmt.Errorf("looking for the licence: %w", err)
	}
	files := regularFiles(tree)
	for _, source := range sources {
		var ids []string
		for _, file := range files {
			if !source.name.MatchString(file.Path) {
				continue
			}
			if _, ok := f.known[file.ID]; !ok {
				_, text, err := f.objects.Read(file.ID)
				if err != nil {
					return "", fmt.Errorf("reading %s: %w", file.Path, err)
				}
				f.known[file.ID] = source.read(string(text))
			}
			if id := f.known[file.ID]; id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		// Files do not say whether they offer a choice, and AND is the careful reading.
		if len(ids) > 0 {
			return strings.Join(ids, " AND "), nil
		}
	}
	return "", nil
}

// regularFiles reads a tree object, whose entries are "mode name", NUL and a raw SHA-1.
func regularFiles(tree []byte) []git.Entry {
	const idBytes = 20
	var files []git.Entry
	for {
		entry, rest, _ := bytes.Cut(tree, []byte{0})
		if len(rest) < idBytes {
			return files
		}
		if mode, name, _ := strings.Cut(string(entry), " "); strings.HasPrefix(mode, "100") {
			files = append(files, git.Entry{Mode: mode, ID: hex.EncodeToString(rest[:idBytes]), Path: name})
		}
		tree = rest[idBytes:]
	}
}
