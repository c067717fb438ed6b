package fixmine_test

import (
	"go/ast"
	"go/types"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/fixmine/fixmine/internal/testutil"
)

// cmp.Or evaluates all its arguments, so among errors it reads as "stop at the first" and does not.
func TestNoStepRunsAfterAnErrorInsideCmpOr(t *testing.T) {
	testutil.Slow(t)
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.LoadSyntax}, "./...")
	if err != nil || len(loaded) == 0 {
		t.Fatalf("loaded %d packages: %v", len(loaded), err)
	}
	errorType := types.Universe.Lookup("error").Type()
	for _, one := range loaded {
		for _, file := range one.Syntax {
			for node := range ast.Preorder(file) {
				call, isCall := node.(*ast.CallExpr)
				if !isCall {
					continue
				}
				callee, isFunc := typeutil.Callee(one.TypesInfo, call).(*types.Func)
				if isFunc && callee.FullName() == "cmp.Or" && types.Identical(one.TypesInfo.TypeOf(call), errorType) {
					t.Errorf("%s: check each error with an if", one.Fset.Position(call.Pos()))
				}
			}
		}
	}
}
