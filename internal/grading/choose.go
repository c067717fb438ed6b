package grading

import (
	"slices"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
)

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

// choose takes from the fix what can steer the judging, and from the patch all else.
func (t *trees) choose(name string) (choice, error) {
	inTests := t.base[name] != t.tests[name]
	inSource := t.tests[name] != t.fix[name]
	manifest := all.ManifestOf(name)
	switch {
	case all.Settings.MatchString(name), slices.Contains(t.runner, name), t.isNew(name) && all.Injected.MatchString(name) && !all.InOwnPackage(name, t.inBase):
		return choice{Entry: t.fix[name], isHook: true, borrowed: inSource}, nil
	case !inSource && t.isTest(name):
		return t.chooseTest(name)
	case !inSource && layout.MayHoldTests(name) && t.inline.InlineTests(name).OnlyTests(name):
		return choice{Entry: t.fix[name]}, nil
	case layout.MayHoldTests(name) && isRegular(t.given[name]):
		return t.layInside(name, func(source, version string) string { return t.inline.InlineTests(name).LayTests(name, source, version) })
	case inTests && !inSource:
		return choice{Entry: t.fix[name]}, nil
	case !inSource && all.IsVendored(name, t.inBase):
		return choice{Entry: t.fix[name], isHook: true}, nil // The assertions that tests use are there.
	case manifest != nil:
		return t.chooseManifest(name, manifest)
	}
	return t.chooseDocumented(name)
}

func (t *trees) chooseTest(name string) (choice, error) {
	if keep, err := t.onlyLooksLikeTest(name); keep || err != nil {
		return choice{Entry: t.given[name]}, err
	}
	v, err := t.versions(name)
	return choice{Entry: t.fix[name], isHook: all.EntryDiffers(v.base, v.given)}, err
}

// layInside keeps the patch's code in a file, and gives it the fix's tests.
func (t *trees) layInside(name string, lay func(source, version string) string) (choice, error) {
	v, err := t.versions(name)
	if err != nil {
		return choice{}, err
	}
	entry, err := t.WithText(t.given[name], lay(v.given, v.fix))
	return choice{Entry: entry, unnoticed: lay(v.given, v.base) == v.given}, err
}

// chooseManifest keeps the rest of the patch's manifest where it can.
func (t *trees) chooseManifest(name string, manifest language.Manifest) (choice, error) {
	v, err := t.versions(name)
	if err != nil {
		return choice{}, err
	}
	base := manifest.Part(v.base)
	fix := manifest.Part(v.fix)
	given := manifest.Part(v.given)
	c := choice{Entry: t.fix[name], isHook: given.Runner != base.Runner && given.Runner != fix.Runner, borrowed: base != fix}
	merged, ok := manifest.Merge(v.given, v.fix)
	switch {
	case given == fix, ok && manifest.Part(merged) == given:
		c.Entry = t.given[name]
	case ok && isRegular(t.given[name]):
		c.Entry, err = t.WithText(t.given[name], merged)
	case base == fix:
		c.Entry = t.base[name]
	}
	return c, err
}

func (t *trees) inBase(name string) bool { return t.base[name].ID != "" }
