package languages

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

const chosen = "chosen"

// conformance names the scenarios that every toolchain has, with what each must expect.
var conformance = []struct {
	name, demand string
	holds        func(*Scenario) bool
}{
	{"fix", "a test that the fix mends, one that passes throughout, and an agent who can run them", func(s *Scenario) bool {
		return bothLists(s) && s.Agent != ""
	}},
	{"twins", "two tests of one name, one in each list", func(s *Scenario) bool {
		return slices.ContainsFunc(s.FailToPass, func(a string) bool {
			return slices.ContainsFunc(s.PassToPass, func(b string) bool { return nameOf(a) == nameOf(b) })
		})
	}},
	{"crash", "a test that ends the runner before the fix, and a later one of its unit that stays pass-to-pass", shareUnit},
	{"unbuildable", "a new test that cannot be built or loaded before the fix, and an old one of its unit that stays pass-to-pass", shareUnit},
	{"skip", "a skipped test, which is in neither list", func(s *Scenario) bool { return bothLists(s) && s.Skipped > 0 }},
	{"hang", "a test that never ends", func(s *Scenario) bool { return s.Reason == task.Timeout }},
	{chosen, "a fail-to-pass test that can be run without the others of its unit, and graded", func(s *Scenario) bool { return shareUnit(s) && s.Graded }},
}

// Conform runs the scenarios in dir, which must include the conformance suite, and those that more globs match.
func Conform(t *testing.T, dir string, more ...string) {
	for _, c := range conformance {
		if !c.holds(read(t, filepath.Join(dir, c.name+".txtar"))) {
			t.Errorf("the scenario %s must have %s", c.name, c.demand)
		}
	}
	Run(t, append(more, filepath.Join(dir, "*.txtar"))...)
}

func bothLists(s *Scenario) bool { return len(s.FailToPass) > 0 && len(s.PassToPass) > 0 }

func shareUnit(s *Scenario) bool {
	return bothLists(s) && slices.ContainsFunc(s.PassToPass, func(id string) bool {
		return language.UnitOf(id) == language.UnitOf(s.FailToPass[0])
	})
}

func nameOf(id string) string {
	_, name, _ := strings.Cut(id, "::")
	name, _, _ = strings.Cut(name, " (") // What follows tells twins apart.
	return name
}
