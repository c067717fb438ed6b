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
			entry, isHook, err := t.choose(name)
			borrowed := entry == t.fix[name] && t.tests[name] != t.fix[name] && !layout.MayHoldTests(name)
			if err != nil {
				return err
			} else if entry == t.given[name] || borrowed && !borrow {
				continue
			}
			chosen[name], o.borrows = entry, o.borrows || borrowed
			if t.given[name] != t.base[name] && (!layout.MayHoldTests(name) || t.changesTests(name)) {
				if o.restored = append(o.restored, name); isHook {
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

// choose gives a file in which the patch and the fix differ. isHook says that what
// the patch did to it could steer the runner.
func (t trees) choose(name string) (entry git.Entry, isHook bool, err error) {
	inTests, inSource := t.base[name] != t.tests[name], t.tests[name] != t.fix[name]
	isNew := t.base[name].ID == "" && t.fix[name].ID == ""
	isTest := !inSource && t.layout.Roles(append([]string{name}, t.ofFix...))[0] == layout.Test
	switch read := hooks.Reader(name); {
	case hooks.Settings(name), slices.Contains(t.runner, name), isNew && hooks.Injected(name) && !t.underOwn(name):
		return t.fix[name], true, nil
	case isTest:
		texts, err := t.texts(t.base[name], t.given[name])
		return t.fix[name], testMain(texts[0]) != testMain(texts[1]), err
	case layout.MayHoldTests(name) && t.given[name].Mode != git.ModeSymlink && t.given[name].ID != "":
		texts, err := t.texts(t.given[name], t.fix[name])
		if err != nil {
			return entry, false, err
		}
		entry, err = t.WithText(t.given[name], layout.LayTests(texts[0], texts[1]))
		return entry, false, err
	case inTests && !inSource:
		return t.fix[name], false, nil
	case !inSource && strings.HasPrefix(name, "vendor/") && t.base["vendor/modules.txt"].ID+t.base["composer.json"].ID != "":
		return t.fix[name], true, nil // The assertions that tests use are there.
	case read != nil:
		texts, err := t.texts(t.base[name], t.fix[name], t.given[name])
		base, fix, given := read(texts[0]), read(texts[1]), read(texts[2])
		isHook = given.Runner != base.Runner && given.Runner != fix.Runner
		if given != fix && base == fix {
			return t.base[name], isHook, err
		} else if given != fix {
			return t.fix[name], isHook, err
		}
		return t.given[name], false, err
	}
	return t.given[name], false, nil
}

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
