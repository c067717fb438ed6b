// Package github is the tracker for GitHub and GitHub Enterprise Server. With a
// token it asks GraphQL in batches. Without one it asks REST, which has no edit
// history of an issue's body and no links of its own.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/fixmine/fixmine/miner/internal/tracker"
	"github.com/fixmine/fixmine/miner/internal/tracker/web"
)

const public = "github.com"

// TokenHelp says how to give a token.
const TokenHelp = "set GITHUB_TOKEN or run `gh auth login`; for Enterprise Server, set GH_HOST too"

// tokenHost is the host that the variables' tokens are for.
func tokenHost() string {
	return web.HostOf(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GH_HOST"), public))
}

// Serves reports whether host is known, or named, as a GitHub.
func Serves(host string) bool {
	return host == tokenHost() || strings.HasPrefix(host, "github.") || strings.HasSuffix(host, ".ghe.com")
}

// Token finds the user's token for host, if there is one.
func Token(ctx context.Context, host string) string {
	names := []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"}
	for _, name := range names {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" && host == tokenHost() && (host != public || !strings.Contains(name, "ENTERPRISE")) {
			return token
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname="+host)
	// gh would print one of these for any host.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { name, _, _ := strings.Cut(pair, "="); return slices.Contains(names, name) })
	token, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(token))
}

type forge struct {
	site web.Site
	api  *gh.Client
	// graphPath leads from the root of REST to GraphQL.
	graphPath string
	// fullName is the repository's present name, once it had to be asked.
	fullName string
}

// New returns the tracker of a site.
func New(site web.Site) (tracker.Tracker, error) {
	root := &url.URL{Scheme: site.Scheme, Host: site.Host, Path: "/api/v3/"}
	graphPath := "../graphql"
	if site.Host == public || strings.HasSuffix(site.Host, ".ghe.com") {
		root.Host = "api." + site.Host
		root.Path = "/"
		graphPath = "graphql"
	}
	api := gh.NewClient(site.Client(root.Host))
	api.BaseURL = root
	api.UserAgent = "fixmine"
	return &forge{site: site, api: api, graphPath: graphPath}, nil
}

func (f *forge) Requests(ctx context.Context, commits []tracker.Commit, found func(tracker.Commit, *tracker.Request)) error {
	var denials tracker.Denials
	if f.site.Token != "" {
		err := inBatches(commits, func(batch []tracker.Commit) error { return f.graphRequests(ctx, batch, &denials, found) })
		if err != nil {
			return explain(err)
		}
		return denials.Err()
	}
	for _, commit := range commits {
		request, err := f.restRequest(ctx, commit)
		switch {
		case err == nil:
			found(commit, request)
		case !isRefusal(err):
			return explain(err)
		default:
			denials.Add(explain(err))
			if request != nil {
				found(commit, request)
			}
		}
	}
	return denials.Err()
}

func (f *forge) Issues(ctx context.Context, questions []tracker.Question, found func(tracker.Question, *tracker.Issue)) error {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q tracker.Question) bool {
		return q.Host != f.site.Host || !q.Numbered() || strings.Count(q.Repo, "/") != 1
	})
	var denials tracker.Denials
	if f.site.Token != "" {
		err := inBatches(questions, func(batch []tracker.Question) error { return f.graphIssues(ctx, batch, &denials, found) })
		if err != nil {
			return explain(err)
		}
		return denials.Err()
	}
	for _, q := range questions {
		issue, err := f.restIssue(ctx, q.Ref)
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

// isRefusal reports whether err is about one thing that was asked for, and not about the forge.
func isRefusal(err error) bool {
	return status(err) == http.StatusForbidden || status(err) == http.StatusUnavailableForLegalReasons
}

// status is zero for an error that is no answer of the server's.
func status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

var errNoRepository = errors.New("it has no such repository, or it is private")

func explain(err error) error {
	switch code := status(err); code {
	case 0:
		return err
	case http.StatusUnauthorized:
		return errors.New("it wants a valid token")
	case http.StatusNotFound:
		return errNoRepository
	default:
		refusal, _ := errors.AsType[*gh.ErrorResponse](err)
		return fmt.Errorf("it answers %d %.200s", code, cmp.Or(refusal.Message, http.StatusText(code)))
	}
}
