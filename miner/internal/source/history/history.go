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
	changes  []*change
	graph    *commits.Graph
	index    index
	versions commits.Versions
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
	refs, err := commits.Refs(ctx, in.Repo)
	if err != nil {
		return nil, err
	}
	branches := commits.Branches{Names: names, Globs: in.Rules.Branches}
	// Merge messages use the name on the forge, even if the user has named the dataset otherwise.
	branches.Owner, branches.Name, _ = strings.Cut(cmp.Or(git.ForgeName(in.Repo.Origin), in.Rules.Repo), "/")
	if branches.Owner == "local" {
		branches.Owner = ""
	}
	t := &timeline{Input: in, graph: graph, versions: graph.Versions(refs)}
	for _, landing := range graph.Landings(branches.WithRefs(graph, refs)) {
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
