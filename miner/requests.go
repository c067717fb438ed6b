package miner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/history"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// findRequests gives changes their pull requests, and makes one change of the
// commits that a request landed by a rebase. The graph alone can only guess at those.
func (p *past) findRequests(ctx context.Context, repo *git.Repo, objects *git.Objects, rules rules, trackers *trackers) error {
	for {
		window := p.window(rules)
		if err := listFiles(ctx, repo, objects, rules, window); err != nil {
			return err
		}
		// A commit with tests alone may be part of a series that has the fix.
		open := filter(window, func(c *change) bool {
			return !c.asked && c.Base != nil && c.hasTests() && (c.hasSource() || c.PullRequest == 0 && len(c.Fix.Parents) == 1)
		})
		if len(open) == 0 {
			return nil
		}
		var commits []tracker.Commit
		for _, c := range slices.Backward(open) { // Where the rate limit runs out, the newest matter most.
			c.asked = true
			commits = append(commits, tracker.Commit{ID: c.Fix.ID, Number: c.PullRequest})
		}
		answers := map[string]*tracker.Request{}
		for _, t := range trackers.all {
			if err := t.Requests(ctx, commits, func(commit tracker.Commit, r *tracker.Request) { answers[commit.ID] = r }); err != nil {
				return err
			}
		}
		for _, c := range open {
			request, answered := answers[c.Fix.ID]
			if c.unanswered = !answered; request != nil && slices.Contains(p.changes, c) {
				p.attach(c, request)
			}
		}
		p.index = newIndex(p.changes)
	}
}

// attach passes over a request that only carried the commit from one branch to another.
func (p *past) attach(c *change, request *tracker.Request) {
	if series := p.series(request); len(series) > 0 && slices.Contains(series, c.Fix) {
		c = p.regroup(series)
	} else if request.Landed != c.Fix.ID && request.Number != c.PullRequest {
		return
	}
	c.request, c.asked, c.PullRequest = request, true, request.Number
}

// series returns the commits, oldest first, that the request put on its target
// without a merge. A squash is a series of one.
func (p *past) series(request *tracker.Request) (series []*history.Commit) {
	own := func(c *history.Commit) bool {
		return slices.ContainsFunc(request.Commits, func(w tracker.Written) bool {
			return w.Time.Equal(c.Authored) && strings.EqualFold(w.Author, c.Author)
		})
	}
	last := p.graph.Commit(request.Landed)
	if last == nil || len(last.Parents) != 1 || request.More || len(request.Commits) == 0 || p.holder(last) == nil {
		return nil
	}
	for c := last; ; c = c.Parents[0] {
		series = append(series, c)
		// A request that was stacked on another lists that one's commits too.
		parent := c.Parents[0]
		holder := p.holder(parent)
		if !own(c) || len(parent.Parents) != 1 || !own(parent) || holder == nil || len(series) == len(request.Commits) ||
			holder.request != nil && holder.request.Number != request.Number || holder.Fix == parent && holder.Squashed() && holder.PullRequest != request.Number {
			slices.Reverse(series)
			return series
		}
	}
}

// holder returns the change that has a commit on its branch's own line, if any.
func (p *past) holder(commit *history.Commit) *change {
	for _, c := range p.index.byCommit[commit.ID[:shortID]] {
		if len(c.Fix.Parents) == 1 && slices.Contains(c.Commits, commit) {
			return c
		}
	}
	return nil
}

// regroup makes one change of a series. What its former changes have before it,
// or after it, becomes a change too.
func (p *past) regroup(series []*history.Commit) *change {
	last := series[len(series)-1]
	if c := p.holder(last); slices.Equal(c.Commits, series) {
		return c
	}
	joined := &change{Landing: history.Series(series)}
	head := p.holder(series[0])
	tail := p.holder(last)
	var pieces []*change
	if before := head.Commits[:slices.Index(head.Commits, series[0])]; len(before) > 0 {
		pieces = append(pieces, &change{Landing: history.Series(before)})
	}
	pieces = append(pieces, joined)
	if after := tail.Commits[slices.Index(tail.Commits, last)+1:]; len(after) > 0 {
		pieces = append(pieces, &change{Landing: history.Series(after)})
	}
	p.changes = slices.Insert(p.changes, slices.Index(p.changes, tail), pieces...)
	for _, commit := range series {
		if i := slices.Index(p.changes, p.holder(commit)); i >= 0 {
			p.changes = slices.Delete(p.changes, i, i+1)
		}
	}
	slices.SortStableFunc(p.changes, func(a, b *change) int { return a.Landed().Compare(b.Landed()) })
	for _, c := range pieces {
		for _, commit := range c.Commits {
			key := commit.ID[:shortID]
			p.index.byCommit[key] = append([]*change{c}, p.index.byCommit[key]...)
		}
	}
	return joined
}

// began is when work on the change began, as far as anything shows.
func (c *change) began() time.Time {
	times := []time.Time{c.Created()}
	if c.request != nil {
		times = append(times, c.request.Opened)
		for _, commit := range c.request.Commits {
			times = append(times, commit.Time)
		}
	}
	return slices.MinFunc(slices.DeleteFunc(times, time.Time.IsZero), time.Time.Compare).UTC()
}
