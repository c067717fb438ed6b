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

	"github.com/fixmine/fixmine/miner/internal/tracker"
)

func (f *forge) Issues(ctx context.Context, questions []tracker.Question, found func(tracker.Question, *tracker.Issue)) error {
	var denials tracker.Denials
	for _, q := range questions {
		number, err := strconv.ParseInt(q.Key, 10, 64)
		if err != nil || q.Host != f.site.Host {
			continue
		}
		issue, err := f.issue(ctx, q.Repo, number)
		switch {
		case err == nil:
			found(q, issue)
		case !isRefusal(err):
			return explain(err)
		default:
			denials.Add(explain(err))
			if issue != nil {
				found(q, issue)
			}
		}
	}
	return denials.Err()
}

// issue does not follow a move: the closed original keeps its text and its past.
func (f *forge) issue(ctx context.Context, repo string, number int64) (*tracker.Issue, error) {
	found, _, err := f.api.Issues.GetIssue(repo, number, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	notes, err := pages(func(options gl.ListOptions) ([]*gl.Note, *gl.Response, error) {
		return f.api.Notes.ListIssueNotes(repo, number, &gl.ListIssueNotesOptions{ListOptions: options}, gl.WithContext(ctx))
	})
	lacksNotes := err != nil || len(notes) >= 100*maxPages
	// Even a public project shows its notes only to a token.
	if f.site.Token == "" && gl.HasStatusCode(err, http.StatusUnauthorized) {
		err = nil
	}
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	slices.SortStableFunc(notes, func(a, b *gl.Note) int { return when(a.CreatedAt).Compare(when(b.CreatedAt)) })
	issue := &tracker.Issue{URL: found.WebURL, Opened: when(found.CreatedAt), Closed: when(found.ClosedAt), Labels: found.Labels}
	issue.Partial = err != nil
	if lacksNotes {
		issue.Unseen = cmp.Or(when(found.UpdatedAt), time.Now())
	}
	var renames, edits []tracker.Edit
	for _, note := range notes {
		// Edits that follow each other closely share one note, which is then updated.
		changed := when(cmp.Or(note.UpdatedAt, note.CreatedAt))
		switch {
		case note.System && strings.Contains(note.Body, "changed title from"):
			renames = append(renames, tracker.Edit{Time: when(note.CreatedAt), Old: oldTitle(note.Body)})
		case note.System && strings.HasPrefix(note.Body, "changed the description"):
			edits = append(edits, tracker.Edit{Time: changed})
		case !note.System && !note.Internal && !bot.MatchString(note.Author.Username):
			issue.Comments = append(issue.Comments, tracker.Comment{Body: note.Body, Changed: changed})
		}
	}
	issue.Title = tracker.Undo(found.Title, renames...)
	issue.Body = tracker.Undo(found.Description, edits...)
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
