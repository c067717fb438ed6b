package miner

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// linked is an issue that a change solves. issue is nil where no tracker has told of it.
type linked struct {
	link.Ref
	url   string
	issue *tracker.Issue
}

// links returns them in the order in which the change names them.
func (c *change) links(home link.Project) (links []link.Link) {
	if c.request != nil {
		links = link.InText(c.request.Title+"\n\n"+c.request.Body, home)
	}
	for _, m := range c.Messages() {
		for _, l := range link.InText(m.Text, home) {
			// A pull request that was made in a fork may mean the fork's issue of that number.
			l.Weak = l.Weak || c.FromFork && l.Numbered() && m.PullRequest != 0 && m.PullRequest != c.PullRequest
			links = append(links, l)
		}
	}
	if c.request != nil {
		for _, ref := range c.request.Closes {
			links = append(links, link.Link{Ref: ref})
		}
		links = append(links, link.InBranch(c.request.Branch, home)...)
	}
	links = append(links, link.InBranch(c.Branch, home)...)
	requests := []int{c.PullRequest}
	for _, m := range c.Messages() {
		requests = append(requests, m.Copies().PullRequests...)
	}
	for _, l := range link.InChangelog(c.changelog(), home) {
		if !slices.ContainsFunc(requests, func(n int) bool { return l.Key == strconv.Itoa(n) }) {
			links = append(links, l)
		}
	}
	return link.Merge(links)
}

func (c *change) changelog() (entries []link.Entry) {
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
		entries = append(entries, link.Entry{Path: f.Path, New: !f.Old.Exists(), Added: added.String(), Removed: removed.String()})
	}
	return entries
}

// findIssues sets the issues of each change. It returns how many came from the user's files.
func (p *past) findIssues(ctx context.Context, changes []*change, trackers *trackers) (fromFiles int, err error) {
	links := map[*change][]link.Link{}
	var questions []tracker.Question
	asked := map[link.Ref]bool{}
	for _, c := range slices.Backward(changes) { // The latest change to name an issue needs the most of it.
		links[c] = c.links(trackers.site.Project)
		for _, l := range links[c] {
			if !asked[l.Ref] {
				asked[l.Ref] = true
				questions = append(questions, tracker.Question{Ref: l.Ref, AsOf: c.Landed()})
			}
		}
	}
	answers := map[link.Ref]*tracker.Issue{}
	for i, t := range trackers.all {
		if err := t.Issues(ctx, questions, func(q tracker.Question, issue *tracker.Issue) { answers[q.Ref] = issue }); err != nil {
			return 0, err
		}
		if i == 0 {
			fromFiles = len(answers)
		}
		questions = filter(questions, func(q tracker.Question) bool { return answers[q.Ref] == nil && q.Host == trackers.site.Host })
	}
	for _, c := range changes {
		if c.issues = p.resolve(c, links[c], false, answers, trackers); len(c.issues) == 0 {
			c.issues = p.resolve(c, links[c], true, answers, trackers)
		}
		// The link to its issue may be in the part that was refused.
		if c.request != nil && c.request.Partial && len(c.issues) == 0 {
			c.unanswered = true
		}
	}
	return fromFiles, nil
}

// resolve keeps those of the weak links, or of the others, that hold.
func (p *past) resolve(c *change, links []link.Link, weak bool, answers map[link.Ref]*tracker.Issue, trackers *trackers) (found []linked) {
	for _, l := range filter(links, func(l link.Link) bool { return l.Weak == weak }) {
		issue, answered := answers[l.Ref]
		number, _ := strconv.Atoi(l.Key)
		isRequest := trackers.kind.sharesNumbers && l.Is(trackers.site.Project) && len(p.index.byRequest[number]) > 0
		c.unanswered = c.unanswered || !answered && l.Host == trackers.site.Host
		switch address := trackers.address(l.Ref); {
		case issue != nil && weak && !issue.Closed.IsZero() && issue.Closed.Before(c.began()):
		case issue != nil:
			// An issue can be named in two ways, or in both of the places that it has been in.
			same := func(other linked) bool { return other.issue == issue || issue.URL != "" && other.url == issue.URL }
			if !slices.ContainsFunc(found, same) {
				found = append(found, linked{l.Ref, cmp.Or(issue.URL, address), issue})
			}
		case !answered && !weak && !isRequest && address != "":
			found = append(found, linked{Ref: l.Ref, url: address})
		}
	}
	return found
}

// labels are those of the issues, and then those of the pull request.
func (c *change) labels() (labels []string) {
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
