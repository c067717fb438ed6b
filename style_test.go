package fixmine_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// These tests hold the habits of plain Go for which golangci-lint has no linter.

const maxMethods = 30

// eachFile parses every Go file of the module.
func eachFile(t *testing.T, visit func(name string, positions *token.FileSet, file *ast.File)) {
	positions := token.NewFileSet()
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", "testdata", "datasets"}, entry.Name()) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") {
			return nil
		}
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(filepath.ToSlash(name), positions, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOneStepALine(t *testing.T) {
	eachFile(t, func(_ string, positions *token.FileSet, file *ast.File) {
		for node := range ast.Preorder(file) {
			if advice := adviceFor(node); advice != "" {
				t.Errorf("%s: %s", positions.Position(node.Pos()), advice)
			}
		}
	})
}

func TestTheAdviceFindsEachHabit(t *testing.T) {
	for code, isPlain := range map[string]bool{
		"a, b = 1, 2":                   false,
		"a, b = b, a":                   true,
		"a, b := f()":                   true,
		"for i, j := 0, 9; ; i++ {}":    true,
		"if n++; done {}":               false,
		"if a = f(); b {}":              false,
		"if _, err := f(); err != x {}": true,
		"switch f(); {}":                false,
		"_ = map[bool]int{true: 1}[ok]": false,
	} {
		body, err := parser.ParseExpr("func() { " + code + " }")
		if err != nil {
			t.Fatal(err)
		}
		nodes := slices.Collect(ast.Preorder(body))
		if slices.ContainsFunc(nodes, func(node ast.Node) bool { return adviceFor(node) != "" }) == isPlain {
			t.Errorf("%s: want plain to be %v", code, isPlain)
		}
	}
}

// adviceFor is empty for a node that is plain.
func adviceFor(node ast.Node) string {
	var statements []ast.Stmt
	switch node := node.(type) {
	case *ast.BlockStmt:
		statements = node.List
	case *ast.CaseClause:
		statements = node.Body
	case *ast.CommClause:
		statements = node.Body
	case *ast.IfStmt:
		statements = []ast.Stmt{node.Init}
		if node.Init != nil && !setsUp(node.Init, node.Cond) {
			return "an if only sets up what its condition tests; put the statement on its own line"
		}
	case *ast.SwitchStmt:
		if _, assigns := node.Init.(*ast.AssignStmt); node.Init != nil && !assigns {
			return "put the statement before the switch, on its own line"
		}
	case *ast.MapType:
		if types.ExprString(node.Key) == "bool" {
			return "use an if in place of a map from bool"
		}
	}
	if slices.ContainsFunc(statements, assignsSeveral) {
		return "give each assignment in this block its own line"
	}
	return ""
}

func assignsSeveral(statement ast.Stmt) bool {
	a, ok := statement.(*ast.AssignStmt)
	if !ok || len(a.Rhs) < 2 {
		return false
	}
	isSwap := types.ExprString(a.Lhs[0]) == types.ExprString(a.Rhs[1]) && types.ExprString(a.Lhs[1]) == types.ExprString(a.Rhs[0])
	return !isSwap
}

// setsUp reports whether the statement assigns something that the condition reads.
func setsUp(statement ast.Stmt, condition ast.Expr) bool {
	a, ok := statement.(*ast.AssignStmt)
	if !ok {
		return false
	}
	for node := range ast.Preorder(condition) {
		read, isExpr := node.(ast.Expr)
		if isExpr && slices.ContainsFunc(a.Lhs, func(set ast.Expr) bool { return types.ExprString(set) == types.ExprString(read) }) {
			return true
		}
	}
	return false
}

func TestNoTypeHasTooManyMethods(t *testing.T) {
	methods := map[string]int{}
	eachFile(t, func(name string, _ *token.FileSet, file *ast.File) {
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv != nil {
				receiver := strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*")
				methods[filepath.Dir(name)+"."+receiver]++
			}
		}
	})
	for receiver, count := range methods {
		if count > maxMethods {
			t.Errorf("%s has %d methods; split it by its jobs", receiver, count)
		}
	}
}
