package setup

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// Cedes reports whether a path or a test id lies in another part that is nested in this one, and of its language.
func (p *Plan) Cedes(part Part, name string) bool {
	return slices.ContainsFunc(p.Parts, func(inner Part) bool {
		isDeeper := len(inner.Prefix()) > len(part.Prefix())
		return inner.sameLanguage(part.Project) && isDeeper && strings.HasPrefix(name, inner.Prefix())
	})
}

// Share picks the part's units or test ids, and removes its prefix from them.
// One that no part claims goes to each part whose directory holds it.
func (p *Plan) Share(part Part, names []string) []string {
	var own []string
	for _, name := range names {
		claims := func(other Part) bool {
			inside, ok := strings.CutPrefix(name, other.Prefix())
			return ok && other.Steps.Owns(language.UnitOf(inside))
		}
		inside, ok := strings.CutPrefix(name, part.Prefix())
		if ok && !p.Cedes(part, name) && (claims(part) || !slices.ContainsFunc(p.Parts, claims)) {
			own = append(own, inside)
		}
	}
	return own
}

// PartOf returns the part that a file of code belongs to.
func (p *Plan) PartOf(file string) (Part, bool) {
	for _, part := range p.Parts {
		if part.Claims(file) && part.Holds(file) && !p.Cedes(part, file) {
			return part, true
		}
	}
	return Part{}, false
}

// EscapeColons makes a file's path fit to be a unit. In a test id, "::" ends the unit.
func EscapeColons(file string) string { return strings.ReplaceAll(file, "::", "%3A%3A") }

// UnitOfFile returns the unit whose tests a file defines, if it does.
func (p *Plan) UnitOfFile(file string) (string, bool) {
	for _, part := range p.Parts {
		if inside, ok := strings.CutPrefix(file, part.Prefix()); ok && !p.Cedes(part, file) {
			if unit, ok := part.Steps.UnitOfFile(inside); ok {
				return EscapeColons(part.Prefix() + unit), true
			}
		}
	}
	return "", false
}

// Units returns the units whose tests the files define. onlyUnits is false if one of
// the files is something else, such as a fixture, which any test may use.
func (p *Plan) Units(files []string) (units []string, onlyUnits bool) {
	onlyUnits = true
	for _, file := range files {
		_, err := fs.Lstat(p.Fix, file)
		isDeleted := err != nil && !errors.Is(err, fs.ErrInvalid) // An fs.FS refuses a name that is not UTF-8.
		if isDeleted || !p.InSuite(file) {
			continue
		}
		if unit, ok := p.UnitOfFile(file); ok {
			units = append(units, unit)
		} else {
			onlyUnits = false
		}
	}
	return language.SortedSet(units), onlyUnits && len(units) > 0
}

// TestSources returns the texts of the fixed tree's tests, by unit. Those of no unit, such as helpers, are under "".
func (p *Plan) TestSources() map[string]string {
	sources := map[string]string{}
	language.Walk(p.Fix, func(name string) {
		unit, _ := p.UnitOfFile(name)
		isTest := (layout.Layout{}).Role(name) == layout.Test || layout.MayHoldTests(name)
		if unit != "" || isTest && layout.IsCode(name) {
			sources[unit] += language.Text(p.Fix, name) + "\n"
		}
	}, all.ThirdParty...)
	return sources
}
