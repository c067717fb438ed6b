package gitlab

import (
	"cmp"
	"context"
	"errors"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

func (c *client) Issues(ctx context.Context, questions []issues.Question, found func(issues.Question, *issues.Issue)) error {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q issues.Question) bool {
		return q.Host != c.site.Host || !q.Numbered()
	})
	return forge.AskEach(ctx, questions, found, c.issue, explain)
}

// issue does not follow a move: the closed original keeps its text and its history.
func (c *client) issue(ctx context.Context, q issues.Question) (*issues.Issue, error) {
	number, _ := strconv.ParseInt(q.Key, 10, 64) // A numbered key has at most nine digits.
	found, _, err := c.api.Issues.GetIssue(q.Repo, number, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	notes, err := pages(func(options gl.ListOptions) ([]*gl.Note, *gl.Response, error) {
		return c.api.Notes.ListIssueNotes(q.Repo, number, &gl.ListIssueNotesOptions{ListOptions: options}, gl.WithContext(ctx))
	})
	lacksNotes := err != nil || len(notes) >= forge.PageSize*forge.MaxPages
	// Even a public project shows its notes only to a token.
	if c.site.Token == "" && gl.HasStatusCode(err, http.StatusUnauthorized) {
		err = nil
	}
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	slices.SortStableFunc(notes, func(a, b *gl.Note) int { return when(a.CreatedAt).Compare(when(b.CreatedAt)) })
	issue := &issues.Issue{URL: found.WebURL, Opened: when(found.CreatedAt), Closed: when(found.ClosedAt), Labels: found.Labels}
	issue.Partial = err != nil
	if lacksNotes {
		issue.Unseen = cmp.Or(when(found.UpdatedAt), time.Now())
	}
	var renames, edits []issues.Edit
	for _, note := range notes {
		// Edits that follow each other closely share one note, which is then updated.
		changed := when(cmp.Or(note.UpdatedAt, note.CreatedAt))
		switch {
		case note.System && strings.Contains(note.Body, "changed title from"):
			renames = append(renames, issues.Edit{Time: when(note.CreatedAt), Old: oldTitle(note.Body)})
		case note.System && strings.HasPrefix(note.Body, "changed the description"):
			edits = append(edits, issues.Edit{Time: changed})
		case !note.System && !note.Internal && !bot.MatchString(note.Author.Username):
			issue.Comments = append(issue.Comments, issues.Comment{Body: note.Body, Changed: changed})
		}
	}
	issue.Title = issues.NewHistory(found.Title, renames...)
	issue.Body = issues.NewHistory(found.Description, edits...)
	return issue, err
}

var (
	bot = regexp.MustCompile(`[_-]bot(?:$|[_\d])`)
	// A rename's note is in Markdown or, in later releases, HTML. Both mark what differs.
	renamed = regexp.MustCompile(`changed title from (?:\*\*(.*)\*\* to \*\*|<code[^>]*>(.*)</code> to <code)`)
	marks   = regexp.MustCompile(`\{-|-\}|</?span[^>]*>`)
)

func oldTitle(note string) *string {
	parts := renamed.FindStringSubmatch(note)
	if parts == nil {
		return nil
	}
	return new(html.UnescapeString(marks.ReplaceAllString(parts[1]+parts[2], "")))
}
