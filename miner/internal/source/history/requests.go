package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/commits"
	"github.com/fixmine/fixmine/miner/internal/forge"
)

// findRequests gives changes their pull requests, and makes one change of the
// commits that a request landed by a rebase. The graph alone can only guess at those.
func (t *timeline) findRequests(ctx context.Context) error {
	for {
		window := t.window()
		if err := t.listFiles(ctx, window); err != nil {
			return err
		}
		// A commit with tests alone may be part of a series that has the fix.
		open := filter(window, func(c *change) bool {
			mayBeInSeries := c.PullRequest == 0 && len(c.Fix.Parents) == 1
			return !c.asked && c.Base != nil && c.hasTests() && (c.hasSource() || mayBeInSeries)
		})
		if len(open) == 0 {
			return nil
		}
		var questions []forge.Question
		for _, c := range slices.Backward(open) { // Where the rate limit runs out, the newest matter most.
			c.asked = true
			questions = append(questions, forge.Question{ID: c.Fix.ID, Number: c.PullRequest})
		}
		answers, err := t.Forge.PullRequests(ctx, questions)
		if err != nil {
			return err
		}
		for _, c := range open {
			request, answered := answers[c.Fix.ID]
			c.unanswered = !answered
			if request != nil && slices.Contains(t.changes, c) {
				t.attach(c, request)
			}
		}
		t.index = newIndex(t.changes)
	}
}

// attach gives a change its pull request, unless that only carried the commit from one branch to another.
func (t *timeline) attach(c *change, request *forge.PullRequest) {
	if series := t.series(request); slices.Contains(series, c.Fix) {
		c = t.regroup(series)
	} else if request.Landed != c.Fix.ID && request.Number != c.PullRequest {
		return
	}
	c.request = request
	c.asked = true
	c.PullRequest = request.Number
}

// series returns the commits, oldest first, that the request put on its target
// without a merge. A squash is a series of one.
func (t *timeline) series(request *forge.PullRequest) []*commits.Commit {
	own := func(c *commits.Commit) bool {
		return slices.ContainsFunc(request.Commits, func(w forge.Commit) bool {
			return w.Time.Equal(c.Authored) && strings.EqualFold(w.Author, c.Author)
		})
	}
	last := t.graph.Commit(request.Landed)
	if last == nil || len(last.Parents) != 1 || request.More || len(request.Commits) == 0 || t.holder(last) == nil {
		return nil
	}
	series := []*commits.Commit{last}
	for c := last; own(c) && len(series) < len(request.Commits); c = c.Parents[0] {
		parent := c.Parents[0]
		holder := t.holder(parent)
		if len(parent.Parents) != 1 || !own(parent) || holder == nil {
			break
		}
		// A pull request that was stacked on another lists that one's commits too.
		hasOtherRequest := holder.request != nil && holder.request.Number != request.Number
		isOtherSquash := holder.Fix == parent && holder.Squashed() && holder.PullRequest != request.Number
		if hasOtherRequest || isOtherSquash {
			break
		}
		series = append(series, parent)
	}
	slices.Reverse(series)
	return series
}

// holder returns the change that landed a commit without a merge, or nil.
func (t *timeline) holder(commit *commits.Commit) *change {
	for _, c := range t.index.byCommit[commit.ID[:shortID]] {
		if len(c.Fix.Parents) == 1 && slices.Contains(c.Commits, commit) {
			return c
		}
	}
	return nil
}

// regroup makes one change of a series. What its former changes have before it,
// or after it, becomes a change too.
func (t *timeline) regroup(series []*commits.Commit) *change {
	last := series[len(series)-1]
	if c := t.holder(last); slices.Equal(c.Commits, series) {
		return c
	}
	joined := &change{Landing: commits.Series(series)}
	head := t.holder(series[0])
	tail := t.holder(last)
	var pieces []*change
	if before := head.Commits[:slices.Index(head.Commits, series[0])]; len(before) > 0 {
		pieces = append(pieces, &change{Landing: commits.Series(before)})
	}
	pieces = append(pieces, joined)
	if after := tail.Commits[slices.Index(tail.Commits, last)+1:]; len(after) > 0 {
		pieces = append(pieces, &change{Landing: commits.Series(after)})
	}
	t.changes = slices.Insert(t.changes, slices.Index(t.changes, tail), pieces...)
	for _, commit := range series {
		former := t.holder(commit)
		t.changes = slices.DeleteFunc(t.changes, func(c *change) bool { return c == former })
	}
	slices.SortStableFunc(t.changes, byLanding)
	for _, c := range pieces {
		for _, commit := range c.Commits {
			key := commit.ID[:shortID]
			t.index.byCommit[key] = append([]*change{c}, t.index.byCommit[key]...)
		}
	}
	return joined
}

// began is when work on the change began, as far as anything shows.
func (c *change) began() time.Time {
	times := []time.Time{c.Fix.Committed, c.Fix.Authored}
	for _, commit := range c.Commits {
		times = append(times, commit.Authored, commit.Committed)
	}
	if c.request != nil {
		times = append(times, c.request.Opened)
		for _, commit := range c.request.Commits {
			times = append(times, commit.Time)
		}
	}
	return slices.MinFunc(slices.DeleteFunc(times, time.Time.IsZero), time.Time.Compare).UTC()
}
