package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// maxPages bounds one listing, at 100 items a page.
const maxPages = 10

func pages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) (all []T, err error) {
	options := gh.ListOptions{PerPage: 100}
	for range maxPages {
		items, response, err := list(options)
		if all = append(all, items...); err != nil || response.NextPage == 0 {
			return all, err
		}
		options.Page = response.NextPage
	}
	return all, nil
}

func labelNames(labels []*gh.Label) (names []string) {
	for _, label := range labels {
		names = append(names, label.GetName())
	}
	return names
}

func (f *forge) restRequest(ctx context.Context, commit tracker.Commit) (*tracker.Request, error) {
	owner, name, _ := strings.Cut(f.site.Repo, "/")
	pulls, _, err := f.api.PullRequests.ListPullRequestsWithCommit(ctx, owner, name, commit.ID, nil)
	if status(err) == http.StatusUnprocessableEntity { // The commit was never pushed.
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var requests []tracker.Request
	for _, pull := range pulls {
		// Another name is a fork's upstream, or this repository since it was renamed.
		base := pull.GetBase().GetRepo().GetFullName()
		if f.fullName == "" && !strings.EqualFold(base, f.site.Repo) {
			repo, _, err := f.api.Repositories.Get(ctx, owner, name)
			if err != nil {
				return nil, err
			}
			f.fullName = repo.GetFullName()
		}
		if strings.EqualFold(base, f.site.Repo) || base == f.fullName {
			requests = append(requests, tracker.Request{
				Number: pull.GetNumber(), Title: pull.GetTitle(), Body: pull.GetBody(), Opened: pull.GetCreatedAt().Time, Merged: pull.GetMergedAt().Time,
				Branch: pull.GetHead().GetRef(), Labels: labelNames(pull.Labels), Landed: pull.GetMergeCommitSHA(),
			})
		}
	}
	request := tracker.Choose(commit, requests)
	if request == nil {
		return nil, nil
	}
	commits, err := pages(func(options gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return f.api.PullRequests.ListCommits(ctx, owner, name, request.Number, &options)
	})
	for _, c := range commits {
		author := c.GetCommit().GetAuthor()
		request.Commits = append(request.Commits, tracker.Written{ID: c.GetSHA(), Author: author.GetEmail(), Time: author.GetDate().Time})
	}
	request.Partial = err != nil
	request.Undated = err != nil
	request.More = err != nil || len(commits) >= 250 // GitHub lists no more.
	return request, err
}

// locate fetches an issue, from its new place if it was transferred. It is nil
// if that was deleted, is not found, or is a pull request.
func (f *forge) locate(ctx context.Context, ref link.Ref) (*gh.Issue, link.Ref, error) {
	owner, name, _ := strings.Cut(ref.Repo, "/")
	number, _ := strconv.Atoi(ref.Key)
	issue, _, err := f.api.Issues.Get(ctx, owner, name, number)
	code := status(err)
	if code == http.StatusNotFound || code == http.StatusGone || err == nil && issue.IsPullRequest() {
		return nil, ref, nil
	}
	if moved, ok := link.FromURL(issue.GetHTMLURL()); ok {
		ref = moved
	}
	return issue, ref, err
}

// event is an entry of an issue's timeline, which has comments and renames in one
// listing. go-github's type for it lacks the time of a comment's last edit.
type event struct {
	Event, Body string
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	User        struct{ Type string }
	Rename      struct{ From *string }
}

func (f *forge) restIssue(ctx context.Context, ref link.Ref) (*tracker.Issue, error) {
	found, ref, err := f.locate(ctx, ref)
	if found == nil {
		return nil, err
	}
	events, err := pages(func(options gh.ListOptions) (page []event, response *gh.Response, err error) {
		request, err := f.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/issues/%s/timeline?per_page=%d&page=%d", ref.Repo, ref.Key, options.PerPage, max(options.Page, 1)), nil)
		if err == nil {
			response, err = f.api.Do(ctx, request, &page)
		}
		return page, response, err
	})
	issue := &tracker.Issue{
		URL: found.GetHTMLURL(), Opened: found.GetCreatedAt().Time, Closed: found.GetClosedAt().Time,
		Body: tracker.Undo(found.GetBody()), Labels: labelNames(found.Labels),
		// An edit of the body leaves no trace but this date, which whatever happens later moves on.
		Unseen:  cmp.Or(found.GetUpdatedAt().Time, time.Now()),
		Partial: err != nil,
	}
	var renames []tracker.Edit
	for _, e := range events {
		if e.Event == "renamed" {
			renames = append(renames, tracker.Edit{Time: e.CreatedAt, Old: e.Rename.From})
		} else if e.Event == "commented" && e.User.Type != "Bot" {
			issue.Comments = append(issue.Comments, tracker.Comment{Body: e.Body, Changed: cmp.Or(e.UpdatedAt, e.CreatedAt)})
		}
	}
	issue.Title = tracker.Undo(found.GetTitle(), renames...)
	return issue, err
}
