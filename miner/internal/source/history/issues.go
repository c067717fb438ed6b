package history

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

// linked is an issue that a change solves. issue is nil if no source has it.
type linked struct {
	issues.Ref
	url   string
	issue *issues.Issue
}

// links returns the links to issues, in the order in which the change names them.
func (c *change) links(home issues.Project) []issues.Link {
	var links []issues.Link
	if c.request != nil {
		links = issues.LinksInText(c.request.Title+"\n\n"+c.request.Body, home)
	}
	for _, m := range c.Messages() {
		for _, l := range issues.LinksInText(m.Text, home) {
			// A pull request that was made in a fork may mean the fork's issue of that number.
			l.Weak = l.Weak || c.FromFork && l.Numbered() && m.PullRequest != 0 && m.PullRequest != c.PullRequest
			links = append(links, l)
		}
	}
	if c.request != nil {
		for _, ref := range c.request.Closes {
			links = append(links, issues.Link{Ref: ref})
		}
		links = append(links, issues.LinksInBranch(c.request.Branch, home)...)
	}
	links = append(links, issues.LinksInBranch(c.Branch, home)...)
	requests := []int{c.PullRequest}
	for _, m := range c.Messages() {
		requests = append(requests, m.Copies().PullRequests...)
	}
	for _, l := range issues.LinksInChangelog(c.changelog(), home) {
		if !slices.ContainsFunc(requests, func(n int) bool { return l.Key == strconv.Itoa(n) }) {
			links = append(links, l)
		}
	}
	return issues.MergeLinks(links)
}

func (c *change) changelog() []issues.ChangelogEntry {
	var entries []issues.ChangelogEntry
	for f := range c.files(layout.Other, layout.Source) {
		if !layout.IsChangelog(f.Path) || !f.New.Exists() {
			continue
		}
		var added, removed strings.Builder
		for line := range f.Edits() {
			if line[0] == '+' {
				added.WriteString(line[1:])
			} else {
				removed.WriteString(line[1:])
			}
		}
		entries = append(entries, issues.ChangelogEntry{
			Path: f.Path, New: !f.Old.Exists(), Added: added.String(), Removed: removed.String(),
		})
	}
	return entries
}

// findIssues sets the issues of the changes that can still become candidates.
func (t *timeline) findIssues(ctx context.Context, window []*change) error {
	// An issue's labels can change a change's kind, so --kind is no reason to leave one out yet.
	open := filter(window, func(c *change) bool {
		reason, _ := judge(t.Rules, c, t.Rules.Kind)
		return reason == ""
	})
	if len(open) == 0 {
		return nil
	}
	links := map[*change][]issues.Link{}
	var questions []issues.Question
	asked := map[issues.Ref]bool{}
	for _, c := range slices.Backward(open) { // An answer must reach up to the last change that names the issue.
		links[c] = c.links(t.Forge.Project())
		for _, l := range links[c] {
			if !asked[l.Ref] {
				asked[l.Ref] = true
				questions = append(questions, issues.Question{Ref: l.Ref, AsOf: c.Landed()})
			}
		}
	}
	answers, err := t.Issues.Find(ctx, questions)
	if err != nil {
		return err
	}
	for _, c := range open {
		t.resolve(c, filter(links[c], func(l issues.Link) bool { return !l.Weak }), answers)
		if len(c.issues) == 0 {
			t.resolve(c, filter(links[c], func(l issues.Link) bool { return l.Weak }), answers)
		}
		// The link to its issue may be in the part that the forge refused.
		if c.request != nil && c.request.Partial && len(c.issues) == 0 {
			c.unanswered = true
		}
	}
	return nil
}

// resolve adds to c.issues those of the links that the answers bear out.
func (t *timeline) resolve(c *change, links []issues.Link, answers map[issues.Ref]*issues.Issue) {
	home := t.Forge.Project()
	for _, l := range links {
		issue, answered := answers[l.Ref]
		number, _ := strconv.Atoi(l.Key)
		isRequest := t.Forge.SharesNumbers() && l.Is(home) && len(t.index.byRequest[number]) > 0
		c.unanswered = c.unanswered || !answered && l.Host == home.Host
		address := t.Forge.IssueURL(l.Ref)
		switch {
		case issue != nil && l.Weak && !issue.Closed.IsZero() && issue.Closed.Before(c.began()):
			// The guess is wrong: the issue was closed before the work began.
		case issue != nil:
			// An issue can be named in two ways, or by its places before and after a transfer.
			same := func(other linked) bool { return other.issue == issue || issue.URL != "" && other.url == issue.URL }
			if !slices.ContainsFunc(c.issues, same) {
				c.issues = append(c.issues, linked{l.Ref, cmp.Or(issue.URL, address), issue})
			}
		case !answered && !l.Weak && !isRequest && address != "":
			c.issues = append(c.issues, linked{Ref: l.Ref, url: address})
		}
	}
}

// labels are those of the issues, and then those of the pull request.
func (c *change) labels() []string {
	var labels []string
	for _, l := range c.issues {
		if l.issue != nil {
			labels = append(labels, l.issue.Labels...)
		}
	}
	if c.request != nil {
		labels = append(labels, c.request.Labels...)
	}
	return labels
}
