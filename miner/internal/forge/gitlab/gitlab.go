// Package gitlab is the client of GitLab, self-hosted too. Its REST API says
// when a description was edited, and not what it was before.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

const public = "gitlab.com"

// Kind describes GitLab to package forge.
var Kind = forge.Kind{
	Name: "gitlab", PublicHost: public, IssuePath: "/-/issues/",
	Serves: serves, Token: token, Open: open,
	TokenHelp: "set GITLAB_TOKEN to a token with the scope read_api; for your own server, set GITLAB_HOST too",
}

// tokenHost is the host that GITLAB_TOKEN is for.
func tokenHost() string {
	return forge.HostOf(cmp.Or(os.Getenv("GITLAB_HOST"), os.Getenv("CI_SERVER_URL"), public))
}

func serves(host string) bool { return host == tokenHost() || strings.HasPrefix(host, "gitlab.") }

func token(_ context.Context, host string) string {
	if host != tokenHost() {
		return ""
	}
	return strings.TrimSpace(os.Getenv("GITLAB_TOKEN"))
}

type client struct {
	site forge.Site
	api  *gl.Client
	// seen says that the project is known to be there, so a 404 is about a part of it.
	seen bool
}

func open(site forge.Site) (forge.API, error) {
	// The site's client adds the token, retries and waits.
	api, err := gl.NewAuthSourceClient(gl.Unauthenticated{}, gl.WithBaseURL(site.Root()+"/api/v4"),
		gl.WithHTTPClient(site.Client()), gl.WithoutRetries(), gl.WithCustomLimiter(unlimited{}), gl.WithUserAgent("fixmine"))
	return &client{site: site, api: api}, err
}

type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

func pages[T any](list func(gl.ListOptions) ([]T, *gl.Response, error)) ([]T, error) {
	var all []T
	options := gl.ListOptions{PerPage: forge.PageSize}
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

func when(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

func (c *client) PullRequests(ctx context.Context, questions []forge.Question,
	found func(forge.Question, *forge.PullRequest)) error {
	return forge.AskEach(ctx, questions, found, c.request, explain)
}

// isRefusal reports whether err is about one thing that was asked for, and not about the forge.
func isRefusal(err error) bool { return gl.HasStatusCode(err, http.StatusForbidden) }

func (c *client) request(ctx context.Context, commit forge.Question) (*forge.PullRequest, error) {
	merges, _, err := c.api.Commits.ListMergeRequestsByCommit(c.site.Repo, commit.ID, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		if c.seen {
			return nil, nil
		}
		_, _, err = c.api.Projects.GetProject(c.site.Repo, nil, gl.WithContext(ctx))
	}
	c.seen = err == nil
	if err != nil {
		return nil, err
	}
	var requests []forge.PullRequest
	for _, m := range merges {
		if m == nil || m.State != "merged" {
			continue
		}
		requests = append(requests, forge.PullRequest{
			Number: int(m.IID), Title: m.Title, Body: m.Description,
			Opened: when(m.CreatedAt), Merged: when(cmp.Or(m.MergedAt, m.UpdatedAt)),
			Branch: m.SourceBranch, Labels: m.Labels, Landed: cmp.Or(m.MergeCommitSHA, m.SquashCommitSHA, m.SHA),
		})
	}
	request := forge.Choose(commit, requests)
	if request == nil {
		return nil, nil
	}
	err = c.fill(ctx, request)
	request.Partial = err != nil
	return request, err
}

// fill adds a merge request's commits, and the issues that it closes.
func (c *client) fill(ctx context.Context, request *forge.PullRequest) error {
	number := int64(request.Number)
	commits, err := pages(func(options gl.ListOptions) ([]*gl.Commit, *gl.Response, error) {
		page := &gl.GetMergeRequestCommitsOptions{ListOptions: options}
		return c.api.MergeRequests.GetMergeRequestCommits(c.site.Repo, number, page, gl.WithContext(ctx))
	})
	if err != nil && !isRefusal(err) {
		return err
	}
	refusal := err
	for _, own := range slices.Backward(commits) {
		request.Commits = append(request.Commits, forge.Commit{ID: own.ID, Author: own.AuthorEmail, Time: when(own.AuthoredDate)})
	}
	request.Undated = refusal != nil
	request.More = refusal != nil || len(commits) >= forge.PageSize*forge.MaxPages
	closed, _, err := c.api.MergeRequests.GetIssuesClosedOnMerge(c.site.Repo, number, nil, gl.WithContext(ctx))
	for _, issue := range closed {
		if ref, ok := issues.RefFromURL(issue.WebURL); ok {
			request.Closes = append(request.Closes, ref)
		} else if issue.ExternalID != "" {
			request.Closes = append(request.Closes, issues.Ref{Key: issue.ExternalID})
		}
	}
	if err != nil {
		return err
	}
	return refusal
}

var upload = regexp.MustCompile(`/uploads/([0-9a-f]{32}/[^/]+)$`)

// Image asks the API, since the address that an issue shows takes no token.
func (c *client) Image(ctx context.Context, shownIn issues.Ref, address string) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, nil //nolint:nilerr // An issue may show any text as an address.
	}
	elsewhere := parsed.Host != "" && !strings.EqualFold(parsed.Host, c.site.Host)
	if elsewhere || !upload.MatchString(parsed.EscapedPath()) {
		return nil, nil
	}
	address = c.site.Root() + "/api/v4/projects/" + url.PathEscape(shownIn.Repo) + upload.FindString(parsed.EscapedPath())
	own := func(u *url.URL) bool { return u.Scheme == c.site.Scheme && strings.EqualFold(u.Host, c.site.Host) }
	return c.site.Image(ctx, address, own)
}

// explain rewords an error for the warning about the forge, in which "it" is the forge, and marks a refusal.
func explain(err error) error {
	refusal, ok := errors.AsType[*gl.ErrorResponse](err)
	switch {
	case errors.Is(err, gl.ErrNotFound):
		return errors.New("it has no such project, or it is private")
	case !ok:
		return err
	case refusal.StatusCode == http.StatusUnauthorized:
		return errors.New("it wants a valid token")
	case isRefusal(err):
		return forge.Denied(errors.New("it answers 403 Forbidden"))
	default:
		return fmt.Errorf("it answers %d %s", refusal.StatusCode, http.StatusText(refusal.StatusCode))
	}
}
