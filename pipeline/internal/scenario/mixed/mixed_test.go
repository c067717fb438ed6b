package mixed_test

import (
	"testing"

	"github.com/fixmine/fixmine/internal/need"
	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

func TestScenarios(t *testing.T) {
	need.Program(t, "cargo")
	need.Program(t, "npm")
	scenario.Run(t, "testdata/*.txtar")
}
