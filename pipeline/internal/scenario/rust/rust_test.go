package rust_test

import (
	"testing"

	"github.com/fixmine/fixmine/internal/need"
	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

func TestScenarios(t *testing.T) {
	need.Program(t, "cargo")
	scenario.Conform(t, "testdata")
}
