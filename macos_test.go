package fixmine_test

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/fixmine/fixmine/internal/testutil"
)

// Checking types from the source finds what a cross-build would, in a fraction of its time.
func TestTheSourceHoldsOnMacOS(t *testing.T) {
	testutil.Slow(t)
	loaded, err := packages.Load(&packages.Config{
		Context: t.Context(),
		Mode:    packages.LoadSyntax | packages.NeedDeps,
		Env:     append(os.Environ(), "CGO_ENABLED=0", "GOOS=darwin", "GOARCH=arm64"),
	}, "./...")
	if err != nil || len(loaded) == 0 {
		t.Fatalf("loaded %d packages: %v", len(loaded), err)
	}
	for one := range packages.Postorder(loaded) {
		for _, problem := range one.Errors {
			t.Error(problem)
		}
	}
}
