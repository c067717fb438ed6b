package commands_test

import (
	"os"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil/scripttest"
)

// TestScripts runs the scenarios in testdata. In each, $REPO is the demo's
// repository, and $DEMO its dataset, which they must not change.
func TestScripts(t *testing.T) {
	t.Parallel()
	repo, dataset := needDemo(t)
	scripttest.Run(t, "FIXMINE_CACHE="+os.Getenv("FIXMINE_CACHE"), "REPO="+repo, "DEMO="+dataset)
}
