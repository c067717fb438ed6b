package testbed

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/setup"
)

// colonFiles are the files with "::" in their paths. That also ends the unit in an
// id, so such a file's unit is escaped, and no language is asked to choose its tests.
type colonFiles []string

func findColonFiles(tree fs.FS) (files colonFiles) {
	language.Walk(tree, func(name string) {
		if strings.Contains(name, "::") {
			files = append(files, name)
		}
	})
	return files
}

// chosenBy reports whether a selection names one of the files, in either spelling.
func (c colonFiles) chosenBy(selection language.Selection) bool {
	return slices.ContainsFunc(c, func(file string) bool {
		wanted := selection.Wanted()
		return slices.Contains(wanted, setup.EscapeColons(file)) || slices.Contains(wanted, language.UnitOf(file))
	})
}

func (c colonFiles) escaped(name string) string {
	for _, file := range c {
		if strings.HasPrefix(name+"::", file+"::") {
			return setup.EscapeColons(file) + name[len(file):]
		}
	}
	return name
}

func (c colonFiles) escape(report *language.Report) *language.Report {
	if len(c) == 0 {
		return report
	}
	renamed := language.NewReport()
	for id, result := range report.Results {
		own := c.escaped(id)
		renamed.Results[own] = result
		if shared := cmp.Or(report.Shared[id], id); shared != own {
			renamed.Shared[own] = shared
		}
	}
	for unit, cause := range report.Broken {
		renamed.Broken[c.escaped(unit)] = cause
	}
	for unit := range report.Crashed {
		renamed.Crashed[c.escaped(unit)] = true
	}
	for _, id := range report.Unreached {
		renamed.Unreached = append(renamed.Unreached, c.escaped(id))
		renamed.Crashed[language.UnitOf(c.escaped(id))] = true
	}
	return renamed
}
