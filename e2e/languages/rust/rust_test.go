package rust_test

import (
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

func TestScenarios(t *testing.T) {
	testutil.NeedProgram(t, "cargo")
	languages.Conform(t, "testdata")
}
