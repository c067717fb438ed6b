package inline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// crates is the files of one commit. Whether a file is a test can depend on the file that declares it, whatever its name.
type crates struct {
	language.Tree
	parsed map[string]*sourceFile
}

// New reads a tree's files as they are needed.
func New(tree language.Tree) language.InlineTests {
	return &crates{Tree: tree, parsed: map[string]*sourceFile{}}
}

func (t *crates) file(name string) *sourceFile {
	if t.parsed[name] == nil {
		t.parsed[name] = parse(t.Read(name))
	}
	return t.parsed[name]
}

func (t *crates) OnlyTests(name string) bool {
	const maxDepth = 16
	return t.onlyTests(name, maxDepth)
}

func (t *crates) onlyTests(name string, depth int) bool {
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
func (t *crates) saysOnlyTests(name string) bool {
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
func usualParents(name string) []string {
	var parents []string
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		for _, name := range []string{"mod.rs", "lib.rs", "main.rs", "src/lib.rs", "src/main.rs"} {
			parents = append(parents, path.Join(dir, name))
		}
		if dir == "." {
			return parents
		}
		parents = append(parents, dir+".rs")
	}
}

// neighbours are the other files that a #[path] is likely to be in.
func (t *crates) neighbours(name string) []string {
	names := t.List(path.Dir(name))
	if path.Dir(name) != "." {
		names = slices.Concat(names, t.List(path.Dir(path.Dir(name))))
	}
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return path.Ext(other) != ".rs" })
}

// fileOf returns the file of a module that parent declares, or "".
func (t *crates) fileOf(parent string, it item) string {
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
	for _, dir := range []string{strings.TrimSuffix(parent, ".rs"), path.Dir(parent)} {
		for _, name := range names {
			if name = path.Join(dir, inline, name); t.file(name).text != "" {
				return name
			}
		}
	}
	return ""
}

// LayTests also takes a plain `mod name;` for a test if that module's file holds nothing else.
func (t *crates) LayTests(name, source, version string) string {
	files := []*sourceFile{parse(source), parse(version)}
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
