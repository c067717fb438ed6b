// Package inline separates Rust's unit tests from the code that shares their file. A test is an item with an
// attribute such as #[test], or under a cfg that holds only in tests.
package inline

import (
	"cmp"
	"slices"
	"strings"
)

// layTests returns source with the tests of another version of the same file in place of its own.
// A test in a module or an impl block that source lacks is left out.
func layTests(source, version *sourceFile) string {
	own := source.tests()
	theirs := version.tests()
	if version.allTests && source.allTests || source.without(own) == version.without(theirs) {
		return version.text
	}
	var edits []edit
	// places holds where each of theirs goes, if it replaces one of own.
	places := map[int]item{}
	for i, it := range theirs {
		j := slices.IndexFunc(own, func(other item) bool { return other.head == it.head && other.parent == it.parent })
		if j >= 0 {
			places[i] = own[j]
			own = slices.Delete(own, j, j+1)
		}
	}
	for i, it := range theirs {
		text := version.text[it.start:it.end]
		if old, replaces := places[i]; replaces {
			edits = append(edits, edit{old.start, old.end, text})
			continue
		}
		at, hasParent := source.ends[it.parent]
		// It keeps its place before the next test, since a macro must be defined before its use.
		for next := i + 1; next < len(theirs); next++ {
			if old, replaces := places[next]; replaces && old.parent == it.parent {
				at = old.start
				break
			}
		}
		if hasParent {
			edits = append(edits, edit{at, at, text})
		}
	}
	for _, it := range own {
		if _, hasParent := version.ends[it.parent]; hasParent {
			edits = append(edits, edit{it.start, it.end, ""})
		}
	}
	return apply(source.text, edits)
}

func (*crates) WithoutNewModulesTests(source, version string) string {
	old := parse(source)
	fixed := parse(version)
	return fixed.without(slices.DeleteFunc(fixed.tests(), func(it item) bool {
		_, hasParent := old.ends[it.parent]
		return hasParent || !fixed.holdsTests(it)
	}))
}

func (*crates) WithoutTests(text string) string {
	f := parse(text)
	return f.without(slices.DeleteFunc(f.tests(), func(it item) bool { return !f.holdsTests(it) }))
}

func (f *sourceFile) tests() []item {
	return slices.DeleteFunc(slices.Clone(f.items), func(it item) bool { return !it.isTest })
}

func (f *sourceFile) without(items []item) string {
	var out strings.Builder
	end := 0
	for _, it := range items {
		out.WriteString(f.text[end:it.start])
		end = it.end
	}
	return out.String() + f.text[end:]
}

// edit puts text in place of what lies between two offsets.
type edit struct {
	start, end int
	text       string
}

func apply(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	// A last line may be a comment, which would swallow what is added to it.
	openLine := false
	write := func(piece string, endsFile bool) {
		if piece == "" {
			return
		}
		if openLine {
			out.WriteString("\n")
		}
		out.WriteString(piece)
		openLine = endsFile && !strings.HasSuffix(piece, "\n")
	}
	end := 0
	for _, e := range edits {
		write(text[end:e.start], e.start == len(text))
		write(e.text, true)
		end = e.end
	}
	write(text[end:], true)
	return out.String()
}
