package testbed

import (
	"io/fs"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// FixedFiles reads the tree after the fix.
func (b *Workspace) FixedFiles() fs.FS { return b.trees[After].root.FS() }

// TestSources returns the texts of the fixed tree's tests, by unit. Those of no unit, such as helpers, are under "".
func (b *Workspace) TestSources() map[string]string {
	sources := map[string]string{}
	language.Walk(b.FixedFiles(), func(name string) {
		unit, _ := b.unitOfFile(name)
		isTest := (layout.Layout{}).Role(name) == layout.Test || layout.MayHoldTests(name)
		if unit != "" || isTest && layout.IsCode(name) {
			sources[unit] += language.Text(b.FixedFiles(), name) + "\n"
		}
	}, all.ThirdParty...)
	return sources
}
