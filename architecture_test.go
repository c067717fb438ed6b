package fixmine_test

import (
	"go/ast"
	"go/token"
	"strings"
	"testing"
)

const module = "github.com/fixmine/fixmine/"

// layers gives each top directory its height. Code may import its own directory and lower ones.
var layers = map[string]int{
	"cmd": 5, "bench": 5, "e2e": 5,
	"pipeline": 4,
	"miner":    3, "validate": 3, "export": 3, "evaluate": 3,
	"internal": 2,
	"configs":  1,
	"task":     0,
}

// eachImport visits what the source files, but not the tests, import from this module.
func eachImport(t *testing.T, visit func(file, imported string)) {
	eachFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if ours && !strings.HasSuffix(name, "_test.go") {
				visit(name, imported)
			}
		}
	})
}

func TestImportsPointOneWay(t *testing.T) {
	eachImport(t, func(file, imported string) {
		from, _, _ := strings.Cut(file, "/")
		to, _, _ := strings.Cut(imported, "/")
		height, known := layers[to]
		if from != to && (!known || height >= layers[from]) {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}

func TestOnlyTestsImportTestHelpers(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if strings.HasPrefix(imported, "internal/testutil") && !strings.HasPrefix(file, "internal/testutil/") {
			t.Errorf("%s imports %s", file, imported)
		}
	})
}
