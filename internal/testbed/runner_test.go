package testbed

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/custom"
	"github.com/fixmine/fixmine/internal/setup"
)

// echoSteps reports as passed what it is asked for, and else the tests that it has.
type echoSteps struct {
	language.Plan
	has []string
}

func (echoSteps) Facts() language.Facts { return language.Facts{} }
func (echoSteps) Owns(string) bool      { return true }

func (s echoSteps) Test(_ context.Context, _ language.Shell, chosen language.Selection) (*language.Report, error) {
	ids := chosen.Tests
	if len(ids) == 0 {
		ids = s.has
	}
	report := language.NewReport()
	for _, id := range ids {
		report.Record(id, language.Passed, "")
	}
	return report, nil
}

func TestEachPartRunsItsOwnTests(t *testing.T) {
	part := func(dir string, has ...string) setup.Part {
		return setup.Part{Project: setup.Project{Language: custom.Language{}, Dir: dir}, Steps: echoSteps{has: has}}
	}
	// The root's runner also finds a test of api's, and web does not build.
	plan := &setup.Plan{Parts: []setup.Part{part(".", "a::x", "api/b::seen"), part("api", "b::y"), part("web", "c::z")}}
	sh := &shell{tree: &tree{unbuilt: map[int]string{2: "no compiler"}}}
	for chosen, want := range map[string]string{
		"":         "[a::x api/b::y] true",
		"api/b::y": "[api/b::y] false",
		"web/c::z": "[] true",
	} {
		report, err := testParts(t.Context(), plan, sh, language.Selection{Tests: strings.Fields(chosen)})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Having(language.Passed, report), report.Unbuilt("web/c::z")); got != want {
			t.Errorf("%q: %s", chosen, got)
		}
	}
}
