package layout

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Tree is the files of one commit. In Rust, whether a file is a test can depend
// on the file that declares it, whatever its name.
type Tree struct {
	// Read is empty for a file that is not there.
	Read func(name string) string
	// List returns the paths of the files in a directory. The root is ".".
	List func(folder string) []string

	parsed map[string]*rustFile
}

func (t *Tree) file(name string) *rustFile {
	if t.parsed == nil {
		t.parsed = map[string]*rustFile{}
	}
	if t.parsed[name] == nil {
		t.parsed[name] = parseRust(t.Read(name))
	}
	return t.parsed[name]
}

// OnlyTests reports whether a file holds nothing but tests, or is compiled only for them.
func (t *Tree) OnlyTests(name string) bool {
	const maxDepth = 16
	return MayHoldTests(name) && t.onlyTests(name, maxDepth)
}

func (t *Tree) onlyTests(name string, depth int) bool {
	if t.file(name).text == "" || depth == 0 {
		return false
	}
	if t.saysOnlyTests(name) {
		return true
	}
	if isRoot(name) {
		return false
	}
	for _, candidates := range []func(string) []string{usualParents, t.neighbours} {
		declared := false
		for _, parent := range candidates(name) {
			for _, it := range t.file(parent).items {
				if parent == name || it.module == "" || t.fileOf(parent, it) != name {
					continue
				}
				if !it.isTest && !t.onlyTests(parent, depth-1) {
					return false
				}
				declared = true
			}
		}
		if declared {
			return true
		}
	}
	return false
}

var privateUse = regexp.MustCompile(`(?m)^\s*use [^;]*;`)

// saysOnlyTests goes by the file's own text.
func (t *Tree) saysOnlyTests(name string) bool {
	f := t.file(name)
	tests := f.tests()
	if f.allTests || len(tests) == 0 || isRoot(name) {
		return f.allTests
	}
	rest := privateUse.ReplaceAllString(blankLiterals(f.without(tests)), "")
	return strings.Trim(rest, blanks+string(literalByte)) == ""
}

func isRoot(name string) bool { return path.Base(name) == "lib.rs" || path.Base(name) == "main.rs" }

// usualParents are the files that can declare a module without a #[path], and the roots of the crates around it.
func usualParents(name string) (parents []string) {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		for _, name := range []string{"mod.rs", "lib.rs", "main.rs", "src/lib.rs", "src/main.rs"} {
			parents = append(parents, path.Join(folder, name))
		}
		if folder == "." {
			return parents
		}
		parents = append(parents, folder+".rs")
	}
}

// neighbours are the other files that a #[path] is likely to be in.
func (t *Tree) neighbours(name string) []string {
	names := t.List(path.Dir(name))
	if path.Dir(name) != "." {
		names = slices.Concat(names, t.List(path.Dir(path.Dir(name))))
	}
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !MayHoldTests(other) })
}

// fileOf returns the file of a module that parent declares, or "".
func (t *Tree) fileOf(parent string, it item) string {
	if it.file != "" && it.parent == "" {
		return path.Join(path.Dir(parent), it.file)
	}
	inline := ""
	for head := range strings.SplitSeq(it.parent, "{") {
		if kind, name := kindOf(head); kind == "mod" {
			inline = path.Join(inline, name)
		}
	}
	names := []string{it.module + ".rs", it.module + "/mod.rs"}
	if it.file != "" {
		names = []string{it.file}
	}
	// The modules of a.rs are in a/, unless it is a crate's root, a mod.rs, or was named by a #[path].
	for _, folder := range []string{strings.TrimSuffix(parent, ".rs"), path.Dir(parent)} {
		for _, name := range names {
			if name = path.Join(folder, inline, name); t.file(name).text != "" {
				return name
			}
		}
	}
	return ""
}

// LayTests is the function [LayTests] for the tree's version of a file. It also
// takes a plain `mod name;` for a test if that module's file holds nothing else.
func (t *Tree) LayTests(name, source, version string) string {
	files := []*rustFile{parseRust(source), parseRust(version)}
	for _, f := range files {
		for i, it := range f.items {
			if it.isTest || strings.HasPrefix(it.head, "pub ") {
				continue
			}
			module := t.fileOf(name, it)
			f.items[i].isTest = module != "" && t.saysOnlyTests(module)
		}
	}
	return layTests(files[0], files[1])
}
