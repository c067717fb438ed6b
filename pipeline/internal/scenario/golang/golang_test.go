package golang_test

import (
	"testing"

	"github.com/fixmine/fixmine/pipeline/internal/scenario"
)

func TestScenarios(t *testing.T) {
	scenario.Run(t, "testdata/*.txtar")
}
