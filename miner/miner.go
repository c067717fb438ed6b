// Package miner turns a repository's history into candidates for tasks. It finds
// the changes that landed in a window of time, and splits each into a test patch
// and a fix, with the issue that it solves as its statement. It runs none of the
// repository's code and never writes to it: whether a candidate makes a task is for validation to say.
package miner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/history"
	"github.com/fixmine/fixmine/task"
)

// Options say what to mine.
type Options struct {
	// Repo is the path of a local repository.
	Repo string
	// Settings give the window and the rules. Since is required, and an empty
	// Settings.Repo is taken from the remote "origin", or from the directory's name.
	Settings task.Settings
	// IssueFiles are exports of a tracker, in JSON, JSON Lines or CSV.
	IssueFiles []string
	// Offline asks no forge. Its answers to earlier calls are still used.
	Offline bool
	// Anonymous asks the forge without the user's token, and uses no answer that was given to one.
	Anonymous bool
	// Progress, if set, is told how far reading changes, or asking a forge, has come.
	Progress func(task.Progress)
	// Warn, if set, gets a line for each thing that may surprise the user.
	Warn func(string)
}

// Mine returns every change that landed in the window, by landing time and then
// by fix commit. Those without a Reason are the candidates.
func Mine(ctx context.Context, opts Options) ([]task.Change, error) {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	rules, err := newRules(opts.Settings)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, opts.Repo)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	rules.Repo = cmp.Or(rules.Repo, repo.Name())
	trackers, err := openTrackers(ctx, repo, opts)
	if err != nil {
		return nil, err
	}

	past, err := readPast(ctx, repo, rules, opts.Warn)
	if err != nil {
		return nil, err
	}
	objects, err := repo.Objects(ctx)
	if err != nil {
		return nil, err
	}
	defer objects.Close()
	if err := past.joinParts(ctx, repo, objects, rules); err != nil {
		return nil, err
	}
	if err := past.findRequests(ctx, repo, objects, rules, trackers); err != nil {
		return nil, err
	}
	window := past.window(rules)
	if len(window) == 0 {
		// A file that cannot be read is still reported.
		return []task.Change{}, trackers.all[0].Issues(ctx, nil, nil)
	}
	progress := func(done, total int) { task.Progress{Stage: "mine", Done: done, Total: total}.Send(opts.Progress) }
	if err := past.readDiffs(ctx, repo, objects, rules, window, progress); err != nil {
		return nil, err
	}
	past.findReverts()
	past.findDuplicates()
	// Labels can change a kind, so only the other reasons spare a change the asking.
	open := filter(window, func(c *change) bool { reason, _ := rules.judge(c, rules.Kind); return reason == "" })
	fromFiles, err := past.findIssues(ctx, open, trackers)
	if err != nil {
		return nil, err
	} else if len(opts.IssueFiles) > 0 && len(open) > 0 && fromFiles == 0 {
		opts.Warn("no candidate names an issue that the --issues files have; export the closed issues too, and check their ids against the commit messages")
	}

	result, err := past.describe(ctx, &templates{repo, objects}, rules, trackers, window)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(result, func(a, b task.Change) int {
		return cmp.Or(cmp.Compare(a.Task.LandedAt, b.Task.LandedAt), cmp.Compare(a.Task.FixCommit, b.Task.FixCommit))
	})
	return result, nil
}

// past is all that has landed. What lies outside the window still decides ids,
// duplicates and reverts inside it.
type past struct {
	// changes are in landing order.
	changes  []*change
	graph    *history.Graph
	index    index
	versions history.Versions
}

func readPast(ctx context.Context, repo *git.Repo, rules rules, warn func(string)) (*past, error) {
	tip, names, err := chooseTip(ctx, repo, rules.Ref)
	if err != nil {
		return nil, err
	}
	graph, err := history.Load(ctx, repo, tip)
	if err != nil {
		return nil, err
	}
	if err := checkDepth(repo, graph, rules.since); err != nil {
		return nil, err
	}
	if head, err := repo.Resolve(ctx, "HEAD"); err == nil && rules.Ref == "" && graph.Commit(head) == nil {
		warn("mining the default branch, which lacks commits that are checked out; to mine those, pass --ref HEAD")
	}
	refs, err := history.Refs(ctx, repo)
	if err != nil {
		return nil, err
	}
	branches := history.Branches{Names: names, Globs: rules.Branches}
	branches.Owner, branches.Name = ownerAndName(repo, rules.Repo)
	p := &past{graph: graph, versions: graph.Versions(refs)}
	for _, landing := range graph.Landings(branches.WithRefs(graph, refs)) {
		p.changes = append(p.changes, &change{Landing: landing})
	}
	p.index = newIndex(p.changes)
	return p, nil
}

// ownerAndName are the repository's on its forge, even if the user has named
// the dataset otherwise. owner is empty where nothing shows it.
func ownerAndName(repo *git.Repo, dataset string) (owner, name string) {
	owner, name, _ = strings.Cut(cmp.Or(git.ForgeName(repo.Origin), dataset), "/")
	if owner == "local" {
		return "", name
	}
	return owner, name
}

func (p *past) window(rules rules) []*change {
	return filter(p.changes, func(c *change) bool { return rules.inWindow(c.Landed()) })
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}
