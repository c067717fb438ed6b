package diff

import (
	"iter"
	"strings"
)

// Edits yields the lines that the patch adds and removes, each with its sign:
// what a file's change is, apart from where in the file it falls. A binary
// file, or a change of mode alone, has none.
func (f File) Edits() iter.Seq[string] {
	return func(yield func(string) bool) {
		inHunk := false
		for line := range strings.Lines(f.Patch) {
			switch {
			case strings.HasPrefix(line, "diff --git "):
				inHunk = false
			case strings.HasPrefix(line, "@@ "):
				inHunk = true
			case inHunk && (line[0] == '+' || line[0] == '-') && !yield(line):
				return
			}
		}
	}
}
