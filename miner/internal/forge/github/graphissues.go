package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

// issueFields takes the cursors of its three long lists.
const issueFields = `
fragment issue on Issue {
  url title body createdAt closedAt lastEditedAt
  labels(first: 20) { nodes { name } }
  userContentEdits(first: 100, after: %s) { nodes { editedAt deletedAt diff }` + pageInfo + ` }
  comments(first: 100, after: %s) { nodes { body createdAt lastEditedAt isMinimized author { __typename } }` +
	pageInfo + ` }
  timelineItems(first: 100, after: %s, itemTypes: [RENAMED_TITLE_EVENT]) { ` +
	`nodes { ... on RenamedTitleEvent { createdAt previousTitle } }` + pageInfo + ` }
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
	// missing are the gaps in it, on any of its pages.
	missing gaps
}

// graphEdit is a revision. Diff is, despite its name, the whole body from then on.
type graphEdit struct {
	EditedAt, DeletedAt time.Time
	Diff                *string
}

// fetchIssues fetches the pages that follow those of after. It gives nil for an issue that
// GraphQL does not find, and one with only gaps for an issue that it refuses.
func (c *client) fetchIssues(ctx context.Context, refs []issues.Ref, after *graphIssue) ([]*graphIssue, error) {
	var text strings.Builder
	for i, ref := range refs {
		fmt.Fprintf(&text, "  i%d: %s { issueOrPullRequest(number: %s) { ...issue } }\n", i, repository(ref.Repo), ref.Key)
	}
	fields := fmt.Sprintf(issueFields, after.UserContentEdits.cursor(), after.Comments.cursor(), after.TimelineItems.cursor())
	var data map[string]struct{ IssueOrPullRequest *graphIssue }
	missing, err := c.query(ctx, "query {\n"+text.String()+"}"+fields, &data)
	fetched := make([]*graphIssue, len(refs))
	for i := range refs {
		alias := fmt.Sprint("i", i)
		fetched[i] = data[alias].IssueOrPullRequest
		switch {
		case fetched[i] != nil:
			fetched[i].missing = missing.under(alias, "issueOrPullRequest")
		case missing.has(alias):
			fetched[i] = &graphIssue{missing: missing.under(alias)}
		}
	}
	return fetched, err
}

func (c connection[T]) cursor() string {
	if c.PageInfo.EndCursor == "" {
		return "null"
	}
	return fmt.Sprintf("%q", c.PageInfo.EndCursor)
}

func (c *connection[T]) extend(next connection[T]) {
	if c.PageInfo.HasNextPage {
		c.Nodes = append(c.Nodes, next.Nodes...)
		c.PageInfo = next.PageInfo
	}
}

func (c *client) graphIssues(ctx context.Context, questions []issues.Question,
	found func(issues.Question, *issues.Issue)) error {
	var refs []issues.Ref
	for _, q := range questions {
		refs = append(refs, q.Ref)
	}
	fetched, err := c.fetchIssues(ctx, refs, &graphIssue{})
	if err != nil {
		return err
	}
	var denied error
	for i, first := range fetched {
		g, err := c.complete(ctx, refs[i], first)
		if isRefusal(err) {
			if denied == nil {
				denied = explainOne(err)
			}
			continue
		}
		if err != nil {
			return err
		}
		if denied == nil && g != nil && len(g.missing) > 0 {
			denied = forge.Denied(g.missing[0])
		}
		switch {
		case g == nil, g.URL == "" && len(g.missing) == 0:
			found(questions[i], nil)
		case g.URL != "" && !g.missing.has("title") && !g.missing.has("body"):
			found(questions[i], g.issue())
		}
	}
	return denied
}

// complete follows a transfer, which only REST does, and fetches further pages.
func (c *client) complete(ctx context.Context, ref issues.Ref, g *graphIssue) (*graphIssue, error) {
	if g == nil {
		moved, place, err := c.locate(ctx, ref)
		if moved == nil {
			return nil, err
		}
		again, err := c.fetchIssues(ctx, []issues.Ref{place}, &graphIssue{})
		if err != nil {
			return nil, err
		}
		ref = place
		g = again[0]
	}
	for page := 1; page < forge.MaxPages && g != nil && g.hasMore(); page++ {
		next, err := c.fetchIssues(ctx, []issues.Ref{ref}, g)
		if err != nil || next[0] == nil {
			return nil, err
		}
		g.missing = append(g.missing, next[0].missing...)
		if next[0].URL == "" {
			break
		}
		g.UserContentEdits.extend(next[0].UserContentEdits)
		g.Comments.extend(next[0].Comments)
		g.TimelineItems.extend(next[0].TimelineItems)
	}
	return g, nil
}

func (g *graphIssue) hasMore() bool {
	return g.UserContentEdits.PageInfo.HasNextPage || g.Comments.PageInfo.HasNextPage || g.TimelineItems.PageInfo.HasNextPage
}

func (g *graphIssue) issue() *issues.Issue {
	issue := &issues.Issue{URL: g.URL, Opened: g.CreatedAt, Closed: g.ClosedAt, Labels: names(g.Labels)}
	issue.Partial = len(g.missing) > 0
	lacksEdits := g.missing.has("userContentEdits") || g.UserContentEdits.PageInfo.HasNextPage
	if lacksEdits {
		g.UserContentEdits.Nodes = nil // The date of the last edit is what is left to go by.
	}
	issue.Body = issues.NewHistory(g.Body, g.edits()...)
	if lacksEdits && g.missing.has("lastEditedAt") || g.missing.has("timelineItems") || g.TimelineItems.PageInfo.HasNextPage {
		issue.Unseen = time.Now()
	}
	var renames []issues.Edit
	for _, node := range g.TimelineItems.Nodes {
		if !node.CreatedAt.IsZero() {
			renames = append(renames, issues.Edit{Time: node.CreatedAt, Old: node.PreviousTitle})
		}
	}
	issue.Title = issues.NewHistory(g.Title, renames...)
	// Without the date of its last edit, a comment may be newer than the fix and give it away.
	undated := slices.ContainsFunc(g.missing.under("comments"), func(e graphError) bool {
		return slices.Contains(e.Path, "lastEditedAt")
	})
	for _, c := range g.Comments.Nodes {
		if !undated && !c.CreatedAt.IsZero() && !c.IsMinimized && c.Author.Type != "Bot" {
			issue.Comments = append(issue.Comments, issues.Comment{Body: c.Body, Changed: cmp.Or(c.LastEditedAt, c.CreatedAt)})
		}
	}
	return issue
}

// edits turns revisions into what each replaced. The oldest is the first text if
// it is dated at the opening; otherwise that text is lost.
func (g *graphIssue) edits() []issues.Edit {
	const slack = 2 * time.Second
	revisions := g.UserContentEdits.Nodes
	slices.SortStableFunc(revisions, func(a, b graphEdit) int { return a.EditedAt.Compare(b.EditedAt) })
	var edits []issues.Edit
	var old *string
	last := g.CreatedAt
	for i, revision := range revisions {
		if i > 0 || revision.EditedAt.Sub(g.CreatedAt) > slack {
			edits = append(edits, issues.Edit{Time: revision.EditedAt, Old: old})
		}
		old = revision.Diff
		last = revision.EditedAt
		if !revision.DeletedAt.IsZero() {
			old = nil
		}
	}
	if g.LastEditedAt.Sub(last) > slack {
		edits = append(edits, issues.Edit{Time: g.LastEditedAt})
	}
	return edits
}
