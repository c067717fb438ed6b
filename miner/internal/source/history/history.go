// Package history is the source of candidates that takes them from the repository's own
// past: the changes that landed in the window, with their pull requests and issues.
package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/commits"
	"github.com/fixmine/fixmine/miner/internal/source"
	"github.com/fixmine/fixmine/task"
)

// Mine implements [source.Source]. It returns every change that landed in the window.
func Mine(ctx context.Context, in source.Input) ([]task.Change, error) {
	t, err := readTimeline(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := t.joinParts(ctx); err != nil {
		return nil, err
	}
	if err := t.findRequests(ctx); err != nil {
		return nil, err
	}
	window := t.window()
	if len(window) == 0 {
		return nil, nil
	}
	if err := t.readDiffs(ctx, window); err != nil {
		return nil, err
	}
	t.findReverts()
	t.findDuplicates()
	if err := t.findIssues(ctx, window); err != nil {
		return nil, err
	}
	records := make([]task.Change, len(window))
	for i, c := range window {
		if records[i], err = t.describe(ctx, c); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// timeline is all that has landed. What lies outside the window still decides ids,
// duplicates and reverts inside it.
type timeline struct {
	source.Input
	// changes are in landing order.
	changes []*change
	graph   *commits.Graph
	index   index
}

func readTimeline(ctx context.Context, in source.Input) (*timeline, error) {
	tip, names, err := chooseTip(ctx, in.Repo, in.Rules.Ref)
	if err != nil {
		return nil, err
	}
	graph, err := commits.Load(ctx, in.Repo, tip)
	if err != nil {
		return nil, err
	}
	if err := checkDepth(in.Repo, graph, in.Rules.Start); err != nil {
		return nil, err
	}
	if head, err := in.Repo.Resolve(ctx, "HEAD"); err == nil && in.Rules.Ref == "" && graph.Commit(head) == nil {
		in.Warn("mining the default branch, which lacks commits that are checked out; to mine those, pass --ref HEAD")
	}
	branches := commits.Branches{Names: names, Globs: in.Rules.Branches}
	// Merge messages use the name on the forge, even if the user has named the dataset otherwise.
	branches.Owner, branches.Name, _ = strings.Cut(cmp.Or(git.ForgeName(in.Repo.Origin), in.Rules.Repo), "/")
	if branches.Owner == "local" {
		branches.Owner = ""
	}
	t := &timeline{Input: in, graph: graph}
	for _, landing := range graph.Landings(branches) {
		t.changes = append(t.changes, &change{Landing: landing})
	}
	t.index = newIndex(t.changes)
	return t, nil
}

func (t *timeline) inWindow(c *change) bool { return t.Rules.InWindow(c.Landed()) }

func (t *timeline) window() []*change { return filter(t.changes, t.inWindow) }

func byLanding(a, b *change) int { return a.Landed().Compare(b.Landed()) }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}

// joinParts settles the merges that the graph leaves unclear. A branch that has
// both tests and source, while none of the changes inside it does, is one change.
func (t *timeline) joinParts(ctx context.Context) error {
	var wholes []*change
	parts := map[*commits.Landing][]*change{}
	for _, c := range t.changes {
		if c.Within == nil {
			continue
		}
		if parts[c.Within] == nil {
			wholes = append(wholes, &change{Landing: c.Within})
		}
		parts[c.Within] = append(parts[c.Within], c)
	}
	wholes = filter(wholes, func(whole *change) bool {
		return t.inWindow(whole) || slices.ContainsFunc(parts[whole.Landing], t.inWindow)
	})
	if len(wholes) == 0 {
		return nil
	}
	needed := slices.Clone(wholes)
	for _, whole := range wholes {
		needed = append(needed, parts[whole.Landing]...)
	}
	if err := t.listFiles(ctx, needed); err != nil {
		return err
	}
	for _, whole := range wholes {
		if whole.testable() && !slices.ContainsFunc(parts[whole.Landing], (*change).testable) {
			t.changes = filter(t.changes, func(c *change) bool { return c.Within != whole.Landing })
			t.changes = append(t.changes, whole)
		}
	}
	slices.SortStableFunc(t.changes, byLanding)
	t.index = newIndex(t.changes)
	return nil
}
