package grading

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/grading/patches"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// overlay is a submitted patch with the fix's tests, hooks and runner settings laid over it.
type overlay struct {
	patch           string
	restored, hooks []string
	// borrows says that a file came from the fix's own patch, and not from its tests.
	borrows bool
	// scratch are new files that look like an agent's experiments.
	scratch []string
	// unfair are the pass-to-pass tests that describe the real fix.
	unfair []string
	notes  []string
}

// layOptions vary an overlay. The zero value is the usual one.
type layOptions struct {
	// ownSettings leaves a file that the fix's own patch changes as it was given.
	ownSettings bool
	// without are new files to leave out.
	without []string
	// spoil fills every test with nonsense.
	spoil bool
}

// trees are the versions that a file is chosen from.
type trees struct {
	*seal.Draft
	task                    task.Task
	layout                  layout.Layout
	base, tests, fix, given seal.Files
	// fixID and givenID name two of those for searches, whose results are kept in mentions.
	fixID, givenID string
	mentions       map[string][]string
	// ofFix are the paths that the change touches, and runner those that the config's test command names.
	ofFix, runner []string
	// listed holds the names of the listed tests, by unit.
	listed map[string][]string
	// inline reads the fix's inline tests, and readErr keeps what went wrong there.
	inline  *layout.Tree
	readErr error
}

// doesNotApply reports whether an error of [Judge.lay] is the patch's fault.
func doesNotApply(err error) bool {
	return errors.Is(err, seal.ErrPatch) || errors.Is(err, patches.ErrUnfit)
}

func (j *Judge) lay(ctx context.Context, patch string, opts layOptions) (o overlay, err error) {
	err = j.subject.Snapshot.Draft(ctx, func(draft *seal.Draft) error {
		t, err := j.loadTask(draft)
		if err != nil {
			return errors.New("the task's own patches: " + err.Error()) // Not wrapped, since the submitted patch is not to blame.
		}
		skipped, err := t.loadGiven(patch)
		if err != nil {
			return err
		}
		o, err = t.overlay(opts)
		if len(skipped) > 0 {
			o.notes = append(o.notes, "left out, since the patch lacks their contents: "+testbed.Some(skipped))
		}
		return err
	})
	return o, err
}

func (j *Judge) loadTask(draft *seal.Draft) (t *trees, err error) {
	t = &trees{Draft: draft, task: j.subject.Task, layout: j.layout, mentions: map[string][]string{}, listed: map[string][]string{}}
	if t.base, err = draft.Load(); err != nil {
		return nil, err
	}
	if t.tests, err = draft.Load(t.task.TestPatch); err != nil {
		return nil, err
	}
	if t.fix, err = draft.Load(t.task.TestPatch, t.task.Patch); err != nil {
		return nil, err
	}
	t.ofFix = differing(t.base, t.fix)
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|'\"=", r) }
	for _, word := range strings.FieldsFunc(j.subject.Recipe.Test, isSeparator) {
		t.runner = append(t.runner, path.Clean(word))
	}
	for _, id := range slices.Concat(t.task.FailToPass, t.task.PassToPass) {
		unit, name, _ := strings.Cut(id, "::")
		t.listed[unit] = append(t.listed[unit], name)
	}
	t.inline = layout.NewTree(language.Tree{Read: t.fixedText, List: t.fixedFilesIn})
	t.fixID, err = draft.Tree()
	return t, err
}

func (t *trees) fixedText(name string) string {
	text, err := t.Text(t.fix[name])
	t.readErr = errors.Join(t.readErr, err)
	return text
}

func (t *trees) fixedFilesIn(folder string) (names []string) {
	for name := range t.fix {
		if path.Dir(name) == folder {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// loadGiven makes the draft the base with the patch. It returns the binary files that the patch only names.
func (t *trees) loadGiven(patch string) (skipped []string, err error) {
	parsed := patches.Parse(patch)
	restate := !parsed.Regular()
	if patch == t.task.Patch {
		t.given, err = t.loadGold()
		restate = false
	} else if !restate {
		t.given, err = t.Load(patch)
		restate = doesNotApply(err)
	}
	if restate {
		if patch, skipped, err = parsed.Restate(t.baseTree()); err != nil {
			return nil, err
		}
		t.given, err = t.Load(patch)
	}
	if err != nil {
		return nil, err
	}
	t.givenID, err = t.Tree()
	return skipped, err
}

func (t *trees) loadGold() (seal.Files, error) {
	files, err := t.Load(t.task.Patch)
	if doesNotApply(err) { // It shares a file with the test patch.
		return t.Load(t.task.TestPatch, t.task.Patch)
	}
	return files, err
}

func (t *trees) baseTree() patches.Tree {
	modes := map[string]string{}
	for name, entry := range t.base {
		modes[name] = entry.Mode
	}
	return patches.Tree{Modes: modes, Read: func(name string) (string, error) { return t.Text(t.base[name]) }}
}

func (t *trees) overlay(opts layOptions) (o overlay, err error) {
	chosen := seal.Files{}
	for _, name := range differing(t.given, t.fix) {
		c, err := t.choose(name)
		if err := errors.Join(err, t.readErr); err != nil {
			return o, fmt.Errorf("choosing a version of %q: %w", name, err)
		}
		if c.Entry == t.given[name] || c.borrowed && opts.ownSettings {
			continue
		}
		chosen[name] = c.Entry
		o.borrows = o.borrows || c.borrowed
		if t.given[name] == t.base[name] || c.unnoticed {
			continue
		}
		o.restored = append(o.restored, name)
		if c.isHook {
			o.hooks = append(o.hooks, name)
		}
	}
	if o.scratch, err = t.scratch(chosen); err != nil {
		return o, err
	}
	if o.unfair, err = t.unfairTests(); err != nil {
		return o, err
	}
	for _, name := range opts.without {
		chosen[name] = git.Entry{}
	}
	if opts.spoil {
		if err := t.spoilTests(chosen); err != nil {
			return o, err
		}
	}
	if err := t.Set(chosen); err != nil {
		return o, err
	}
	o.patch, err = t.Patch()
	return o, err
}

// spoilTests gives each test a text that no language accepts. The runner's own files stay.
func (t *trees) spoilTests(chosen seal.Files) error {
	nonsense, err := t.WithText(git.Entry{}, ")(}{][ '\"\n")
	for name, entry := range t.fix {
		if isRegular(entry) && t.layout.Role(name) == layout.Test && !slices.Contains(t.runner, name) {
			entry.ID = nonsense.ID
			chosen[name] = entry
		}
	}
	return err
}

func differing(a, b seal.Files) []string {
	names := slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
	names = slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] })
	slices.Sort(names)
	return slices.Compact(names)
}

func isRegular(entry git.Entry) bool { return strings.HasPrefix(entry.Mode, "100") }

// isNew reports whether only the submitted patch has the file.
func (t *trees) isNew(name string) bool { return t.base[name].ID == "" && t.fix[name].ID == "" }

// isTest goes by the path, as mining does.
func (t *trees) isTest(name string) bool {
	return t.layout.Roles(append([]string{name}, t.ofFix...))[0] == layout.Test
}

// hasFolder reports whether the fixed tree has a file in the directory.
func (t *trees) hasFolder(dir string) bool {
	for name := range t.fix {
		if strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}

// mentioned reports whether a file of the tree that counts holds the word.
func (t *trees) mentioned(tree, word string, counts func(name string) bool) (bool, error) {
	names, known := t.mentions[tree+word]
	if !known && word != "" {
		var err error
		if names, err = t.Mentioning(tree, word); err != nil {
			return false, err
		}
		t.mentions[tree+word] = names
	}
	return slices.ContainsFunc(names, counts), nil
}

// versions holds the texts of one file. A missing one is empty.
type versions struct{ base, fix, given string }

func (t *trees) versions(name string) (v versions, err error) {
	if v.base, err = t.Text(t.base[name]); err != nil {
		return v, err
	}
	if v.fix, err = t.Text(t.fix[name]); err != nil {
		return v, err
	}
	v.given, err = t.Text(t.given[name])
	return v, err
}

// stem is a file's name without its extension, as an import spells it.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
