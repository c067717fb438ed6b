package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// issueFields takes the cursors of its three long lists.
const issueFields = `
fragment issue on Issue {
  url title body createdAt closedAt lastEditedAt
  labels(first: 20) { nodes { name } }
  userContentEdits(first: 100, after: %s) { nodes { editedAt deletedAt diff }` + pageInfo + ` }
  comments(first: 100, after: %s) { nodes { body createdAt lastEditedAt isMinimized author { __typename } }` + pageInfo + ` }
  timelineItems(first: 100, after: %s, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt previousTitle } }` + pageInfo + ` }
}`

// graphIssue has no URL if the number is a pull request's.
type graphIssue struct {
	URL, Title, Body                  string
	CreatedAt, ClosedAt, LastEditedAt time.Time
	Labels                            connection[label]
	UserContentEdits                  connection[graphEdit]
	Comments                          connection[struct {
		Body                    string
		CreatedAt, LastEditedAt time.Time
		IsMinimized             bool
		Author                  struct {
			Type string `json:"__typename"`
		}
	}]
	TimelineItems connection[struct {
		CreatedAt     time.Time
		PreviousTitle *string
	}]
}

// graphEdit is a revision. Diff is, despite its name, the whole body from then on.
type graphEdit struct {
	EditedAt, DeletedAt time.Time
	Diff                *string
}

// fetchIssues gives nil for each issue that GraphQL does not find.
func (f *forge) fetchIssues(ctx context.Context, refs []link.Ref, after *graphIssue) ([]*graphIssue, error) {
	var text strings.Builder
	for i, ref := range refs {
		fmt.Fprintf(&text, "  i%d: %s { issueOrPullRequest(number: %s) { ...issue } }\n", i, repository(ref.Repo), ref.Key)
	}
	fields := fmt.Sprintf(issueFields, after.UserContentEdits.cursor(), after.Comments.cursor(), after.TimelineItems.cursor())
	data, err := query[map[string]struct{ IssueOrPullRequest *graphIssue }](ctx, f, "query {\n"+text.String()+"}"+fields, "NOT_FOUND", "FORBIDDEN")
	issues := make([]*graphIssue, len(refs))
	for i := range refs {
		issues[i] = data[fmt.Sprint("i", i)].IssueOrPullRequest
	}
	return issues, err
}

func (c connection[T]) cursor() string {
	if c.PageInfo.EndCursor == "" {
		return "null"
	}
	return fmt.Sprintf("%q", c.PageInfo.EndCursor)
}

func (c *connection[T]) extend(next connection[T]) {
	if c.PageInfo.HasNextPage {
		c.Nodes, c.PageInfo = append(c.Nodes, next.Nodes...), next.PageInfo
	}
}

func (f *forge) graphIssues(ctx context.Context, questions []tracker.Question, found func(tracker.Question, *tracker.Issue)) error {
	var refs []link.Ref
	for _, q := range questions {
		refs = append(refs, q.Ref)
	}
	issues, err := f.fetchIssues(ctx, refs, &graphIssue{})
	for i := 0; i < len(issues) && err == nil; i++ {
		var issue *tracker.Issue
		if issue, err = f.complete(ctx, refs[i], issues[i]); err == nil {
			found(questions[i], issue)
		}
	}
	return err
}

// complete follows a transfer, which only REST does, and fetches further pages.
func (f *forge) complete(ctx context.Context, ref link.Ref, g *graphIssue) (*tracker.Issue, error) {
	if g == nil {
		moved, place, err := f.locate(ctx, ref)
		if moved == nil {
			return nil, err
		}
		again, err := f.fetchIssues(ctx, []link.Ref{place}, &graphIssue{})
		if ref, g = place, again[0]; err != nil {
			return nil, err
		}
	}
	if g == nil || g.URL == "" {
		return nil, nil
	}
	for page := 1; page < maxPages && (g.UserContentEdits.PageInfo.HasNextPage || g.Comments.PageInfo.HasNextPage || g.TimelineItems.PageInfo.HasNextPage); page++ {
		next, err := f.fetchIssues(ctx, []link.Ref{ref}, g)
		if err != nil || next[0] == nil {
			return nil, err
		}
		g.UserContentEdits.extend(next[0].UserContentEdits)
		g.Comments.extend(next[0].Comments)
		g.TimelineItems.extend(next[0].TimelineItems)
	}
	return g.issue(), nil
}

func (g *graphIssue) issue() *tracker.Issue {
	issue := &tracker.Issue{URL: g.URL, Opened: g.CreatedAt, Closed: g.ClosedAt, Labels: names(g.Labels), Body: tracker.Undo(g.Body, g.edits()...)}
	var renames []tracker.Edit
	for _, node := range g.TimelineItems.Nodes {
		renames = append(renames, tracker.Edit{Time: node.CreatedAt, Old: node.PreviousTitle})
	}
	issue.Title = tracker.Undo(g.Title, renames...)
	for _, c := range g.Comments.Nodes {
		if !c.IsMinimized && c.Author.Type != "Bot" {
			issue.Comments = append(issue.Comments, tracker.Comment{Body: c.Body, Changed: cmp.Or(c.LastEditedAt, c.CreatedAt)})
		}
	}
	return issue
}

// edits turns revisions into what each replaced. The oldest is the first text if
// it is dated at the opening; otherwise that text is lost.
func (g *graphIssue) edits() (edits []tracker.Edit) {
	const slack = 2 * time.Second
	revisions := slices.SortedStableFunc(slices.Values(g.UserContentEdits.Nodes), func(a, b graphEdit) int { return a.EditedAt.Compare(b.EditedAt) })
	var old *string
	last := g.CreatedAt
	for i, revision := range revisions {
		if i > 0 || revision.EditedAt.Sub(g.CreatedAt) > slack {
			edits = append(edits, tracker.Edit{Time: revision.EditedAt, Old: old})
		}
		if old, last = revision.Diff, revision.EditedAt; !revision.DeletedAt.IsZero() {
			old = nil
		}
	}
	if g.LastEditedAt.Sub(last) > slack {
		edits = append(edits, tracker.Edit{Time: g.LastEditedAt})
	}
	return edits
}
