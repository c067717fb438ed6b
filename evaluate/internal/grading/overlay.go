package grading

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/hooks"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/layout"
	"github.com/fixmine/fixmine/internal/seal"
)

// overlay is a submitted patch with the fix's tests, hooks and runner settings laid over it.
type overlay struct {
	patch           string
	restored, hooks []string
	// borrows says that a file came from the fix's own patch, and not from its tests.
	borrows bool
}

// trees are the versions that a file is chosen from.
type trees struct {
	*seal.Draft
	base, tests, fix, given seal.Files
	// ofFix are the paths that the change touches, and runner those that the config's test command names.
	ofFix, runner []string
	layout        layout.Layout
}

// lay returns an error that wraps [seal.ErrPatch] if the patch does not apply.
// Without borrow, a file that the fix's own patch changes is left as it was given.
func (j *Judge) lay(ctx context.Context, patch string, borrow bool) (o overlay, err error) {
	err = j.subject.Snapshot.Draft(ctx, func(draft *seal.Draft) (err error) {
		t, own := trees{Draft: draft, layout: j.layout}, j.subject.Task
		var errs [3]error
		t.base, errs[0] = draft.Load()
		t.tests, errs[1] = draft.Load(own.TestPatch)
		t.fix, errs[2] = draft.Load(own.TestPatch, own.Patch)
		if err := errors.Join(errs[:]...); err != nil {
			return errors.New("the task's own patches: " + err.Error())
		}
		if t.given, err = draft.Load(patch); errors.Is(err, seal.ErrPatch) && patch == own.Patch {
			t.given, err = draft.Load(own.TestPatch, patch) // They share a file.
		}
		if err != nil {
			return err
		}
		t.ofFix = differing(t.base, t.fix)
		for _, word := range strings.FieldsFunc(j.subject.Recipe.Test, func(r rune) bool { return strings.ContainsRune(" \t\n;&|'\"=", r) }) {
			t.runner = append(t.runner, path.Clean(word))
		}
		chosen := seal.Files{}
		for _, name := range differing(t.given, t.fix) {
			c, err := t.choose(name)
			if err != nil {
				return err
			} else if c.Entry == t.given[name] || c.borrowed && !borrow {
				continue
			}
			chosen[name], o.borrows = c.Entry, o.borrows || c.borrowed
			if t.given[name] != t.base[name] && (!layout.MayHoldTests(name) || t.changesTests(name)) {
				if o.restored = append(o.restored, name); c.isHook {
					o.hooks = append(o.hooks, name)
				}
			}
		}
		if err := draft.Set(chosen); err != nil {
			return err
		}
		o.patch, err = draft.Patch()
		return err
	})
	return o, err
}

func differing(a, b seal.Files) []string {
	names := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] }))))
}

// choice is what becomes of a file in which the patch and the fix differ.
type choice struct {
	git.Entry
	// isHook says that what the patch did to it could steer the runner, and borrowed
	// that it has something of the fix's own patch.
	isHook, borrowed bool
}

func (t trees) choose(name string) (choice, error) {
	inTests, inSource := t.base[name] != t.tests[name], t.tests[name] != t.fix[name]
	isNew := t.base[name].ID == "" && t.fix[name].ID == ""
	isTest := !inSource && t.layout.Roles(append([]string{name}, t.ofFix...))[0] == layout.Test
	switch manifest := hooks.ManifestOf(name); {
	case hooks.Settings(name), slices.Contains(t.runner, name), isNew && hooks.Injected(name) && !t.underOwn(name):
		return choice{t.fix[name], true, inSource}, nil
	case isTest:
		texts, err := t.texts(t.base[name], t.given[name])
		return choice{Entry: t.fix[name], isHook: testMain(texts[0]) != testMain(texts[1])}, err
	case layout.MayHoldTests(name) && t.isFile(name):
		texts, err := t.texts(t.given[name], t.fix[name])
		entry, writeErr := t.WithText(t.given[name], layout.LayTests(texts[0], texts[1]))
		return choice{Entry: entry}, errors.Join(err, writeErr)
	case inTests && !inSource:
		return choice{Entry: t.fix[name]}, nil
	case !inSource && strings.HasPrefix(name, "vendor/") && t.base["vendor/modules.txt"].ID+t.base["composer.json"].ID != "":
		return choice{Entry: t.fix[name], isHook: true}, nil // The assertions that tests use are there.
	case manifest != nil:
		return t.chooseManifest(name, manifest)
	}
	return choice{Entry: t.given[name]}, nil
}

// chooseManifest keeps the rest of the patch's manifest where it can.
func (t trees) chooseManifest(name string, manifest hooks.Manifest) (choice, error) {
	texts, err := t.texts(t.base[name], t.fix[name], t.given[name])
	base, fix, given := manifest.Part(texts[0]), manifest.Part(texts[1]), manifest.Part(texts[2])
	c := choice{t.fix[name], given.Runner != base.Runner && given.Runner != fix.Runner, base != fix}
	switch merged, ok := manifest.Merge(texts[2], texts[1]); {
	case err != nil, given == fix:
		c.Entry = t.given[name]
	case ok && t.isFile(name):
		c.Entry, err = t.WithText(t.given[name], merged)
	case base == fix:
		c.Entry = t.base[name]
	}
	return c, err
}

func (t trees) isFile(name string) bool { return strings.HasPrefix(t.given[name].Mode, "100") }

// underOwn reports whether a file's folder is the project's own, as _pytest is pytest's.
func (t trees) underOwn(name string) bool {
	return t.base[path.Dir(name)+"/__init__.py"].ID != "" && path.Ext(name) == ".py"
}

// changesTests reports whether the patch changes the tests inside a source file.
func (t trees) changesTests(name string) bool {
	texts, _ := t.texts(t.base[name], t.given[name]) // They have been read before.
	return layout.LayTests(texts[1], texts[0]) != texts[1] || t.layout.Role(name) == layout.Test
}

func (t trees) texts(entries ...git.Entry) ([]string, error) {
	texts, errs := make([]string, len(entries)), make([]error, len(entries))
	for i, entry := range entries {
		texts[i], errs[i] = t.Text(entry)
	}
	return texts, errors.Join(errs...)
}

// testMain returns the body of a Go file's TestMain.
func testMain(text string) string {
	_, rest, _ := strings.Cut(text, "\nfunc TestMain(")
	body, _, _ := strings.Cut(rest, "\n}")
	return body
}
