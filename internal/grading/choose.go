package grading

import (
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

// chooser decides, file by file, between the submitted patch and the fix.
type chooser struct {
	*trees
	suite suite
	// inline reads the tests that the fix has inside its source files.
	inline *layout.Tree
}

// choice is what becomes of a file in which the patch and the fix differ.
type choice struct {
	git.Entry
	// isHook says that what the patch did to it could steer the runner.
	isHook bool
	// borrowed says that it has something of the fix's own patch.
	borrowed bool
	// unnoticed says that nothing which the patch did is undone.
	unnoticed bool
}

// choose takes from the fix what can steer the grading, and from the patch all else.
func (c chooser) choose(name string) choice {
	inTests := c.base[name] != c.tests[name]
	inSource := c.tests[name] != c.fix[name]
	isInjected := c.isNew(name) && all.Injected.MatchString(name) && !all.InOwnPackage(name, c.inBase)
	manifest := all.ManifestOf(name)
	switch {
	case c.suite.steersRunner(name), isInjected:
		return choice{Entry: c.fix[name], isHook: true, borrowed: inSource}
	case !inSource && c.suite.isTest(name):
		if c.onlyLooksLikeTest(name) {
			return choice{Entry: c.given[name]}
		}
		return choice{Entry: c.fix[name], isHook: all.EntryDiffers(c.text(c.base[name]), c.text(c.given[name]))}
	case !inSource && layout.MayHoldTests(name) && c.inline.InlineTests(name).OnlyTests(name):
		return choice{Entry: c.fix[name]}
	case layout.MayHoldTests(name) && isRegular(c.given[name]):
		tests := c.inline.InlineTests(name)
		return c.layInside(name, func(source, version string) string { return tests.LayTests(name, source, version) })
	case inTests && !inSource:
		return choice{Entry: c.fix[name]}
	case !inSource && all.IsVendored(name, c.inBase):
		return choice{Entry: c.fix[name], isHook: true} // The assertions that tests use are there.
	case manifest != nil:
		return c.chooseManifest(name, manifest)
	}
	return c.chooseDocumented(name)
}

// layInside keeps the patch's code in a file, and gives it the fix's tests.
func (c chooser) layInside(name string, lay func(source, version string) string) choice {
	v := c.versions(name)
	return choice{Entry: c.withText(c.given[name], lay(v.given, v.fix)), unnoticed: lay(v.given, v.base) == v.given}
}

// chooseManifest takes the runner's settings and the dependencies from the fix, and keeps the rest where it can.
func (c chooser) chooseManifest(name string, manifest language.Manifest) choice {
	v := c.versions(name)
	base := manifest.Part(v.base)
	fix := manifest.Part(v.fix)
	given := manifest.Part(v.given)
	isHook := given.Runner != base.Runner && given.Runner != fix.Runner
	chosen := choice{Entry: c.fix[name], isHook: isHook, borrowed: base != fix}
	merged, ok := manifest.Merge(v.given, v.fix)
	switch {
	case given == fix, ok && manifest.Part(merged) == given:
		chosen.Entry = c.given[name]
	case ok && isRegular(c.given[name]):
		chosen.Entry = c.withText(c.given[name], merged)
	case base == fix:
		chosen.Entry = c.base[name]
	}
	return chosen
}
