package fixmine_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/fixmine/fixmine/"

// layers gives each top directory its height. Code may import its own directory and lower ones.
var layers = map[string]int{
	"cmd": 5, "bench": 5, "e2e": 5, "pipeline": 4, "miner": 3, "validate": 3, "export": 3, "evaluate": 3, "internal": 2, "configs": 1, "task": 0,
}

func TestImportsPointOneWay(t *testing.T) {
	for folder, height := range layers {
		err := fs.WalkDir(os.DirFS("."), folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				rest, ours := strings.CutPrefix(imported, module)
				top, _, _ := strings.Cut(rest, "/")
				if other, known := layers[top]; ours && top != folder && (!known || other >= height) {
					t.Errorf("%s imports %s", name, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
