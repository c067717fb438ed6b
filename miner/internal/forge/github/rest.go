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

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

func pages[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	options := gh.ListOptions{PerPage: forge.PageSize}
	for range forge.MaxPages {
		items, response, err := list(options)
		all = append(all, items...)
		if err != nil || response.NextPage == 0 {
			return all, err
		}
		options.Page = response.NextPage
	}
	return all, nil
}

func labelNames(labels []*gh.Label) []string {
	var names []string
	for _, label := range labels {
		names = append(names, label.GetName())
	}
	return names
}

func (c *client) restRequest(ctx context.Context, q forge.Question) (*forge.PullRequest, error) {
	owner, name, _ := strings.Cut(c.site.Repo, "/")
	pulls, _, err := c.api.PullRequests.ListPullRequestsWithCommit(ctx, owner, name, q.ID, nil)
	if status(err) == http.StatusUnprocessableEntity { // The commit was never pushed.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var requests []forge.PullRequest
	for _, pull := range pulls {
		// Another name is a fork's upstream, or this repository since it was renamed.
		base := pull.GetBase().GetRepo().GetFullName()
		if c.fullName == "" && !strings.EqualFold(base, c.site.Repo) {
			repo, _, err := c.api.Repositories.Get(ctx, owner, name)
			if err != nil {
				return nil, err
			}
			c.fullName = repo.GetFullName()
		}
		if strings.EqualFold(base, c.site.Repo) || base == c.fullName {
			requests = append(requests, forge.PullRequest{
				Number: pull.GetNumber(), Title: pull.GetTitle(), Body: pull.GetBody(),
				Opened: pull.GetCreatedAt().Time, Merged: pull.GetMergedAt().Time,
				Branch: pull.GetHead().GetRef(), Labels: labelNames(pull.Labels), Landed: pull.GetMergeCommitSHA(),
			})
		}
	}
	request := forge.Choose(q, requests)
	if request == nil {
		return nil, nil
	}
	commits, err := pages(func(options gh.ListOptions) ([]*gh.RepositoryCommit, *gh.Response, error) {
		return c.api.PullRequests.ListCommits(ctx, owner, name, request.Number, &options)
	})
	for _, own := range commits {
		author := own.GetCommit().GetAuthor()
		commit := forge.Commit{ID: own.GetSHA(), Author: author.GetEmail(), Time: author.GetDate().Time}
		request.Commits = append(request.Commits, commit)
	}
	request.Partial = err != nil
	request.Undated = err != nil
	request.More = err != nil || len(commits) >= 250 // GitHub lists no more.
	return request, err
}

// locate fetches an issue, from its new place if it was transferred. It is nil
// if that was deleted, is not found, or is a pull request.
func (c *client) locate(ctx context.Context, ref issues.Ref) (*gh.Issue, issues.Ref, error) {
	owner, name, _ := strings.Cut(ref.Repo, "/")
	number, _ := strconv.Atoi(ref.Key)
	issue, _, err := c.api.Issues.Get(ctx, owner, name, number)
	code := status(err)
	if code == http.StatusNotFound || code == http.StatusGone || err == nil && issue.IsPullRequest() {
		return nil, ref, nil
	}
	if moved, ok := issues.RefFromURL(issue.GetHTMLURL()); ok {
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

func (c *client) restIssue(ctx context.Context, q issues.Question) (*issues.Issue, error) {
	found, ref, err := c.locate(ctx, q.Ref)
	if found == nil {
		return nil, err
	}
	events, err := pages(func(options gh.ListOptions) ([]event, *gh.Response, error) {
		const timeline = "repos/%s/issues/%s/timeline?per_page=%d&page=%d"
		address := fmt.Sprintf(timeline, ref.Repo, ref.Key, options.PerPage, max(options.Page, 1))
		request, err := c.api.NewRequest(http.MethodGet, address, nil)
		if err != nil {
			return nil, nil, err
		}
		var page []event
		response, err := c.api.Do(ctx, request, &page)
		return page, response, err
	})
	issue := &issues.Issue{
		URL: found.GetHTMLURL(), Opened: found.GetCreatedAt().Time, Closed: found.GetClosedAt().Time,
		Body: issues.NewHistory(found.GetBody()), Labels: labelNames(found.Labels),
		// An edit of the body leaves no trace but this date, which any later activity moves on too.
		Unseen:  cmp.Or(found.GetUpdatedAt().Time, time.Now()),
		Partial: err != nil,
	}
	var renames []issues.Edit
	for _, e := range events {
		if e.Event == "renamed" {
			renames = append(renames, issues.Edit{Time: e.CreatedAt, Old: e.Rename.From})
		} else if e.Event == "commented" && e.User.Type != "Bot" {
			issue.Comments = append(issue.Comments, issues.Comment{Body: e.Body, Changed: cmp.Or(e.UpdatedAt, e.CreatedAt)})
		}
	}
	issue.Title = issues.NewHistory(found.GetTitle(), renames...)
	return issue, err
}
