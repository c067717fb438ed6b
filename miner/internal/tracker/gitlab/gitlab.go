// Package gitlab is the tracker for GitLab, self-hosted too. Its REST API says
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

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
	"github.com/fixmine/fixmine/miner/internal/tracker/web"
)

// TokenHelp says how to give a token.
const TokenHelp = "set GITLAB_TOKEN to a token with the scope read_api; for your own server, set GITLAB_HOST too"

// tokenHost is the host that the variable's token is for.
func tokenHost() string {
	return web.HostOf(cmp.Or(os.Getenv("GITLAB_HOST"), os.Getenv("CI_SERVER_URL"), "gitlab.com"))
}

// Serves reports whether host is known, or named, as a GitLab.
func Serves(host string) bool { return host == tokenHost() || strings.HasPrefix(host, "gitlab.") }

// Token finds the user's token for host, if there is one.
func Token(_ context.Context, host string) string {
	if host != tokenHost() {
		return ""
	}
	return strings.TrimSpace(os.Getenv("GITLAB_TOKEN"))
}

type forge struct {
	site web.Site
	api  *gl.Client
	// seen says that the project is known to be there, so a 404 is about a part of it.
	seen bool
}

// New returns the tracker of a site.
func New(site web.Site) (tracker.Tracker, error) {
	// The site's client adds the token, retries and waits.
	api, err := gl.NewAuthSourceClient(gl.Unauthenticated{}, gl.WithBaseURL(site.Root()+"/api/v4"), gl.WithHTTPClient(site.Client()),
		gl.WithoutRetries(), gl.WithCustomLimiter(unlimited{}), gl.WithUserAgent("fixmine"))
	return &forge{site: site, api: api}, err
}

type unlimited struct{}

func (unlimited) Wait(context.Context) error { return nil }

// maxPages bounds one listing, at 100 items a page.
const maxPages = 10

func pages[T any](list func(gl.ListOptions) ([]T, *gl.Response, error)) (all []T, err error) {
	options := gl.ListOptions{PerPage: 100}
	for range maxPages {
		items, response, err := list(options)
		if all = append(all, items...); err != nil || response.NextPage == 0 {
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

func (f *forge) Requests(ctx context.Context, commits []tracker.Commit, found func(tracker.Commit, *tracker.Request)) error {
	var denials tracker.Denials
	for _, commit := range commits {
		request, err := f.request(ctx, commit)
		switch {
		case err == nil:
			found(commit, request)
		case !isRefusal(err):
			return explain(err)
		default:
			denials.Add(explain(err))
			if request != nil {
				request.Partial = true
				found(commit, request)
			}
		}
	}
	return denials.Err()
}

// isRefusal reports whether err is about one thing that was asked for, and not about the forge.
func isRefusal(err error) bool { return gl.HasStatusCode(err, http.StatusForbidden) }

func (f *forge) request(ctx context.Context, commit tracker.Commit) (*tracker.Request, error) {
	merges, _, err := f.api.Commits.ListMergeRequestsByCommit(f.site.Repo, commit.ID, gl.WithContext(ctx))
	if errors.Is(err, gl.ErrNotFound) {
		if err = nil; !f.seen {
			_, _, err = f.api.Projects.GetProject(f.site.Repo, nil, gl.WithContext(ctx))
		}
	}
	if f.seen = err == nil; err != nil {
		return nil, err
	}
	var requests []tracker.Request
	for _, m := range slices.DeleteFunc(merges, func(m *gl.BasicMergeRequest) bool { return m == nil || m.State != "merged" }) {
		requests = append(requests, tracker.Request{
			Number: int(m.IID), Title: m.Title, Body: m.Description, Opened: when(m.CreatedAt), Merged: when(cmp.Or(m.MergedAt, m.UpdatedAt)),
			Branch: m.SourceBranch, Labels: m.Labels, Landed: cmp.Or(m.MergeCommitSHA, m.SquashCommitSHA, m.SHA),
		})
	}
	request := tracker.Choose(commit, requests)
	if request == nil {
		return nil, nil
	}
	return request, f.fill(ctx, request)
}

func (f *forge) fill(ctx context.Context, request *tracker.Request) error {
	number := int64(request.Number)
	commits, err := pages(func(options gl.ListOptions) ([]*gl.Commit, *gl.Response, error) {
		return f.api.MergeRequests.GetMergeRequestCommits(f.site.Repo, number, &gl.GetMergeRequestCommitsOptions{ListOptions: options}, gl.WithContext(ctx))
	})
	if err != nil && !isRefusal(err) {
		return err
	}
	refusal := err
	for _, c := range slices.Backward(commits) {
		request.Commits = append(request.Commits, tracker.Written{ID: c.ID, Author: c.AuthorEmail, Time: when(c.AuthoredDate)})
	}
	request.Undated = refusal != nil
	request.More = refusal != nil || len(commits) >= 100*maxPages
	issues, _, err := f.api.MergeRequests.GetIssuesClosedOnMerge(f.site.Repo, number, nil, gl.WithContext(ctx))
	for _, issue := range issues {
		if ref, ok := link.FromURL(issue.WebURL); ok {
			request.Closes = append(request.Closes, ref)
		} else if issue.ExternalID != "" {
			request.Closes = append(request.Closes, link.Ref{Key: issue.ExternalID})
		}
	}
	if err != nil {
		return err
	}
	return refusal
}

var upload = regexp.MustCompile(`/uploads/([0-9a-f]{32}/[^/]+)$`)

// Image asks the API, since the address that an issue shows takes no token.
func (f *forge) Image(ctx context.Context, shownIn link.Ref, address string) ([]byte, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host != "" && !strings.EqualFold(parsed.Host, f.site.Host) || !upload.MatchString(parsed.EscapedPath()) {
		return nil, tracker.ErrNoImage
	}
	address = f.site.Root() + "/api/v4/projects/" + url.PathEscape(shownIn.Repo) + upload.FindString(parsed.EscapedPath())
	return f.site.Image(ctx, address, func(u *url.URL) bool { return u.Scheme == f.site.Scheme && strings.EqualFold(u.Host, f.site.Host) })
}

func explain(err error) error {
	refusal, ok := errors.AsType[*gl.ErrorResponse](err)
	switch {
	case errors.Is(err, gl.ErrNotFound):
		return errors.New("it has no such project, or it is private")
	case !ok:
		return err
	case refusal.StatusCode == http.StatusUnauthorized:
		return errors.New("it wants a valid token")
	default:
		return fmt.Errorf("it answers %d %s", refusal.StatusCode, http.StatusText(refusal.StatusCode))
	}
}
