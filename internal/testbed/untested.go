package testbed

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/task"
)

// module is the smallest directory with a manifest around some of a change's code: a
// project, or a member of its workspace.
type module struct{ language, dir string }

// changedCode lists the files of a patch that stay, are code, and lie in the suite's paths.
func (s Subject) changedCode(patch string) (names []string) {
	files, _, _ := gitdiff.Parse(strings.NewReader(patch)) // It has been applied, so it parses.
	for _, file := range files {
		if !file.IsDelete && layout.IsCode(file.NewName) && language.Paths(s.Recipe.Paths).Hold(file.NewName) {
			names = append(names, file.NewName)
		}
	}
	return names
}

func (b *Workspace) byModule(files []string) map[module][]string {
	tree := b.trees[After].root.FS()
	found := map[module][]string{}
	for _, lang := range all.Languages() {
		for _, file := range files {
			if !lang.Claims(file) {
				continue
			}
			m := module{lang.Name(), "."}
			if dirs := language.Above(tree, path.Dir(file), lang.ManifestNames()...); len(dirs) > 0 {
				m.dir = dirs[0]
			}
			if p, ok := b.partOf(file); ok && !p.holds(m.dir) {
				m.dir = p.dir
			}
			found[m] = append(found[m], file)
		}
	}
	return found
}

func (b *Workspace) partOf(file string) (part, bool) {
	for _, p := range b.parts {
		if p.Claims(file) && p.holds(file) && !b.cedes(p, file) {
			return p, true
		}
	}
	return part{}, false
}

// CheckProjects returns a [Failure] for a change to the source of several projects,
// if the tests of one of them cannot judge its share: half of the fix would then
// pass. after is a run of the whole suite with the fix.
func (b *Workspace) CheckProjects(after *language.Report, failToPass []string) error {
	sources := b.byModule(b.subject.changedCode(b.subject.Task.Patch))
	if len(sources) < 2 || b.subject.Recipe.Report != "" { // The config's own runner has units that name no file.
		return nil
	}
	tests := b.byModule(b.subject.changedCode(b.subject.Task.TestPatch))
	modules := slices.SortedFunc(maps.Keys(sources), func(x, y module) int {
		return strings.Compare(x.language+" "+x.dir, y.language+" "+y.dir)
	})
	for _, m := range modules {
		reason, why := b.untested(sources[m][0], tests[m], after, failToPass)
		if reason != "" {
			return &Failure{Reason: reason, Err: fmt.Errorf("the fix also changes the %s code in %s, and %s", m.language, m.dir, why)}
		}
	}
	return nil
}

// untested says why the module of a source file is not judged, given its changed tests.
func (b *Workspace) untested(source string, tests []string, after *language.Report, failToPass []string) (task.Reason, string) {
	p, ok := b.partOf(source)
	if !ok && len(tests) > 0 {
		return task.SetupFailed, "its changed tests have no runner that fixmine knows"
	}
	if !ok {
		return "", ""
	}
	passed := Having(language.Passed, after)
	passing := language.Selection{Tests: passed}.Wanted()
	failing := language.Selection{Tests: Having(language.Failed, after)}.Wanted()
	if len(b.share(p, passing)) == 0 {
		for _, unit := range slices.Sorted(maps.Keys(after.Broken)) {
			if unit == p.prefix() || len(b.share(p, []string{unit})) > 0 {
				return task.SetupFailed, "its suite does not run\n" + LastLines(after.Broken[unit])
			}
		}
	}
	var units []string
	for _, file := range tests {
		if unit, ok := b.unitOfFile(file); ok {
			units = append(units, unit)
		} else if _, broken := after.Broken[file]; broken || slices.Contains(passing, file) || slices.Contains(failing, file) {
			units = append(units, file)
		}
	}
	isChanged := func(id string) bool { return slices.Contains(units, language.UnitOf(id)) }
	if len(units) == 0 || slices.ContainsFunc(failToPass, isChanged) {
		return "", ""
	}
	for _, unit := range units {
		if after.Unbuilt(unit + "::") {
			return task.SetupFailed, unit + " does not build or import with the fix\n" + LastLines(after.Broken[unit])
		}
		if slices.Contains(failing, unit) {
			return task.FailsAfter, "a test in " + unit + " fails with the fix"
		}
	}
	if !slices.ContainsFunc(passed, isChanged) {
		return task.FailsAfter, "none of its changed tests runs here"
	}
	return "", ""
}
