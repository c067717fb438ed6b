package testbed

import "github.com/fixmine/fixmine/internal/toolchain"

// Scope is how much runs along with some tests. It matters to a test that needs what an earlier one has done.
type Scope int

// The scopes, from the narrowest.
const (
	OnlyTests Scope = iota
	TheirUnits
	WholeSuite
)

// Scopes lists them, from the narrowest.
func Scopes() []Scope { return []Scope{OnlyTests, TheirUnits, WholeSuite} }

// Select chooses the tests, and what the scope adds to them.
func (s Scope) Select(ids []string) toolchain.Selection {
	tests := toolchain.Selection{Tests: ids}
	switch s {
	case OnlyTests:
		return tests
	case TheirUnits:
		return toolchain.Selection{Units: tests.Wanted()}
	default:
		return toolchain.Selection{}
	}
}

// ScopeOf is the reverse of [Scope.Select].
func ScopeOf(selection toolchain.Selection) Scope {
	switch {
	case len(selection.Tests) > 0:
		return OnlyTests
	case len(selection.Units) > 0:
		return TheirUnits
	default:
		return WholeSuite
	}
}
