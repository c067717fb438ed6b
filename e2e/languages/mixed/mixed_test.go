package mixed_test

import (
	"testing"

	"github.com/fixmine/fixmine/e2e/languages"
	"github.com/fixmine/fixmine/internal/testutil"
)

func TestScenarios(t *testing.T) {
	testutil.NeedProgram(t, "cargo")
	testutil.NeedProgram(t, "npm")
	languages.Run(t, "testdata/*.txtar")
}
