package golang

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
)

// imports holds the packages that a tree's test files import, and its other files.
type imports struct{ source, tests map[string]bool }

func readImports(tree fs.FS) imports {
	found := imports{source: map[string]bool{}, tests: map[string]bool{}}
	_ = walkGo(tree, func(name string) { // The same walk has just succeeded in readSide.
		if path.Ext(name) != ".go" {
			return
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return
		}
		set := found.source
		if strings.HasSuffix(name, "_test.go") {
			set = found.tests
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly) // A broken file gives what it can.
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			set[imported] = true
		}
	})
	return found
}

func (i imports) anywhere(r *modfile.Require) bool { return from(i.source, r) || from(i.tests, r) }

func (i imports) inTestsAlone(r *modfile.Require) bool { return from(i.tests, r) && !from(i.source, r) }

func from(packages map[string]bool, r *modfile.Require) bool {
	for name := range packages {
		if within(name, r.Mod.Path) {
			return true
		}
	}
	return false
}
