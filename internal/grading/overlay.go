package grading

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language/all"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/testbed"
)

// overlay is a submitted patch with the fix's tests, hooks and runner settings laid over it.
type overlay struct {
	patch string
	// restored are the files in which the patch's change was undone, and hooks those of them that can steer the runner.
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

// lay makes the overlay of a patch.
func (j *Judge) lay(ctx context.Context, patch string, opts layOptions) (overlay, error) {
	var o overlay
	err := j.subject.Snapshot.Draft(ctx, func(draft *seal.Draft) error {
		t, err := loadTrees(draft, j.subject.Task)
		if err != nil { // It is not wrapped, since the submitted patch is not to blame.
			return errors.New("the task's own patches: " + err.Error())
		}
		skipped, err := t.loadGiven(patch, j.subject.Task)
		if err != nil {
			return err
		}
		s := newSuite(j.subject.Task, j.layout, j.subject.Recipe.Test, differing(t.base, t.fix))
		o, err = chooser{trees: t, suite: s, inline: layout.NewTree(t.fixedTree())}.overlay(opts)
		if len(skipped) > 0 {
			o.notes = append(o.notes, "left out, since the patch lacks their contents: "+testbed.Some(skipped))
		}
		return err
	})
	return o, err
}

func (c chooser) overlay(opts layOptions) (overlay, error) {
	var o overlay
	chosen := seal.Files{}
	for _, name := range differing(c.given, c.fix) {
		file := c.choose(name)
		if c.err != nil {
			return o, fmt.Errorf("choosing a version of %q: %w", name, c.err)
		}
		if file.Entry == c.given[name] || file.borrowed && opts.ownSettings {
			continue
		}
		chosen[name] = file.Entry
		o.borrows = o.borrows || file.borrowed
		if c.given[name] == c.base[name] || file.unnoticed {
			continue
		}
		o.restored = append(o.restored, name)
		if file.isHook {
			o.hooks = append(o.hooks, name)
		}
	}
	o.scratch = scratchFiles(c.trees, c.suite, chosen)
	o.unfair = c.unfairTests()
	for _, name := range opts.without {
		chosen[name] = git.Entry{}
	}
	if opts.spoil {
		c.spoilTests(chosen)
	}
	if c.err != nil {
		return o, c.err
	}
	err := c.draft.Set(chosen)
	if err == nil {
		o.patch, err = c.draft.Patch()
	}
	return o, err
}

// spoilTests gives each test a text that no language accepts. The runner's own files stay.
func (c chooser) spoilTests(chosen seal.Files) {
	nonsense := c.withText(git.Entry{}, ")(}{][ '\"\n")
	for name, entry := range c.fix {
		if isRegular(entry) && c.suite.hasTestPath(name) && !slices.Contains(c.suite.runner, name) {
			entry.ID = nonsense.ID
			chosen[name] = entry
		}
	}
}

var scratchName = regexp.MustCompile(`(?i)^[._]*(?:repro(?:duce|duction|ducer)?|scratch|te?mp|debug|try|poc|playground|` +
	`test|verify|check|demo|example)(?:$|[\W_\d]|(?-i:[A-Z]))`)

// scratchFiles returns the patch's new files that look like experiments, and that the rest of it does not
// mention. Such a file can break a build that takes in whatever it finds. chosen are already dealt with.
func scratchFiles(t *trees, s suite, chosen seal.Files) []string {
	// tops holds the new files by their outermost new directory, or else each by itself.
	tops := map[string][]string{}
	for _, name := range differing(t.base, t.given) {
		if _, replaced := chosen[name]; replaced || !t.isNew(name) {
			continue
		}
		top := name
		for dir := path.Dir(name); dir != "." && !t.fixHasDir(dir); dir = path.Dir(dir) {
			top = dir
		}
		tops[top] = append(tops[top], name)
	}
	var names []string
	for top, files := range tops {
		// Only a mention that the patch adds counts: words such as example and debug are in many files.
		word := stem(top)
		gainsWord := func(file string) bool {
			if t.given[file] == t.base[file] || !s.isSource(file) || t.isNew(file) {
				return false
			}
			return strings.Count(t.text(t.given[file]), word) > strings.Count(t.text(t.base[file]), word)
		}
		if looksLikeScratch(t, top) && !t.mentioned(t.givenID, word, gainsWord) {
			names = append(names, files...)
		}
	}
	return names
}

// looksLikeScratch judges a new file or directory by its name and place.
func looksLikeScratch(t *trees, name string) bool {
	if isScratch := all.ScratchRule(name); isScratch != nil {
		return isScratch(t.text(t.given[name]))
	}
	dir := path.Dir(name)
	marksProject := func(file string) bool { return t.inBase(path.Join(dir, file)) }
	return scratchName.MatchString(path.Base(name)) || dir == "." || slices.ContainsFunc(all.ProjectFiles, marksProject)
}
