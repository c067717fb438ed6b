package grading

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/grading/patches"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/task"
)

// trees are the versions of the repository that each file of an overlay is chosen from.
// After a method has failed to read or write a file, no later result counts: see err.
type trees struct {
	draft *seal.Draft
	// tests is the base with the test patch, and given the base with the submitted patch.
	base, tests, fix, given seal.Files
	// fixID and givenID name two of those for searches, whose results are kept in mentions.
	fixID, givenID string
	mentions       map[string][]string
	// err is the first error of git's.
	err error
}

// loadTrees reads all but the given tree.
func loadTrees(draft *seal.Draft, of task.Task) (*trees, error) {
	t := &trees{draft: draft, mentions: map[string][]string{}}
	var err error
	if t.base, err = draft.Load(); err != nil {
		return nil, err
	}
	if t.tests, err = draft.Load(of.TestPatch); err != nil {
		return nil, err
	}
	if t.fix, err = draft.Load(of.TestPatch, of.Patch); err != nil {
		return nil, err
	}
	t.fixID, err = draft.Tree()
	return t, err
}

// loadGiven makes the draft the base with a patch. It returns the binary files that the patch only names.
func (t *trees) loadGiven(patch string, of task.Task) (skipped []string, err error) {
	parsed := patches.Parse(patch)
	asItIs := patch == of.Patch || parsed.Regular()
	if asItIs {
		t.given, err = t.draft.Load(patch)
	}
	refused := errors.Is(err, seal.ErrPatch)
	switch {
	case refused && patch == of.Patch: // The fix shares a file with the test patch.
		t.given, err = t.draft.Load(of.TestPatch, patch)
	case refused, !asItIs: // Git refuses the patch, or would misread it.
		if patch, skipped, err = parsed.Restate(t.base, t.draft.Text); err == nil {
			t.given, err = t.draft.Load(patch)
		}
	}
	if err != nil {
		return nil, err
	}
	t.givenID, err = t.draft.Tree()
	return skipped, err
}

// fail keeps the first error.
func (t *trees) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// text reads a file. A missing one is empty.
func (t *trees) text(entry git.Entry) string {
	text, err := t.draft.Text(entry)
	t.fail(err)
	return text
}

// withText returns the entry with other contents.
func (t *trees) withText(entry git.Entry, text string) git.Entry {
	entry, err := t.draft.WithText(entry, text)
	t.fail(err)
	return entry
}

// versions holds the texts of one file.
type versions struct{ base, fix, given string }

func (t *trees) versions(name string) versions {
	return versions{base: t.text(t.base[name]), fix: t.text(t.fix[name]), given: t.text(t.given[name])}
}

// mentioned reports whether a word is in one of a tree's files that count.
func (t *trees) mentioned(treeID, word string, counts func(name string) bool) bool {
	names, known := t.mentions[treeID+word]
	if !known && word != "" {
		var err error
		names, err = t.draft.Mentioning(treeID, word)
		t.fail(err)
		t.mentions[treeID+word] = names
	}
	return slices.ContainsFunc(names, counts)
}

func (t *trees) inBase(name string) bool { return t.base[name].ID != "" }

// isNew reports whether only the submitted patch has the file.
func (t *trees) isNew(name string) bool { return !t.inBase(name) && t.fix[name].ID == "" }

// fixHasDir reports whether the fixed tree has a file in the directory.
func (t *trees) fixHasDir(dir string) bool {
	for name := range t.fix {
		if strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}

// fixedTree lets a language read the fixed tree.
func (t *trees) fixedTree() language.Tree {
	list := func(dir string) []string {
		names := slices.Sorted(maps.Keys(t.fix))
		return slices.DeleteFunc(names, func(name string) bool { return path.Dir(name) != dir })
	}
	return language.Tree{Read: func(name string) string { return t.text(t.fix[name]) }, List: list}
}

// differing returns the paths at which two trees differ, sorted.
func differing(a, b seal.Files) []string {
	names := slices.Collect(maps.Keys(a))
	names = slices.AppendSeq(names, maps.Keys(b))
	names = slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] })
	return language.SortedSet(names)
}

func isRegular(entry git.Entry) bool { return strings.HasPrefix(entry.Mode, "100") }

// stem is a file's name without its extension, as an import spells it.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
