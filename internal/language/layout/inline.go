package layout

import (
	"path"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
)

// MayHoldTests reports whether a source file's language keeps unit tests inside such files.
func MayHoldTests(name string) bool { return inlineLanguage(name) >= 0 }

// inlineLanguage returns the index of such a file's language, or -1.
func inlineLanguage(name string) int {
	return slices.IndexFunc(all.Conventions, func(c language.Conventions) bool {
		return c.InlineTests != nil && slices.Contains(c.Extensions, path.Ext(name))
	})
}

// Tree finds the inline tests of one commit, and remembers the files that it has parsed.
type Tree struct {
	files     language.Tree
	languages map[int]language.InlineTests
}

// NewTree reads nothing yet.
func NewTree(files language.Tree) *Tree {
	return &Tree{files: files, languages: map[int]language.InlineTests{}}
}

// InlineTests returns the reader for a file for which [MayHoldTests] is true.
func (t *Tree) InlineTests(name string) language.InlineTests {
	i := inlineLanguage(name)
	if t.languages[i] == nil {
		t.languages[i] = all.Conventions[i].InlineTests(t.files)
	}
	return t.languages[i]
}
