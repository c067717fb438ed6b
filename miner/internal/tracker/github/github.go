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
	"regexp"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/fixmine/fixmine/miner/internal/link"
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
	root, graphPath := &url.URL{Scheme: site.Scheme, Host: site.Host, Path: "/api/v3/"}, "../graphql"
	if site.Host == public || strings.HasSuffix(site.Host, ".ghe.com") {
		root.Host, root.Path, graphPath = "api."+site.Host, "/", "graphql"
	}
	api := gh.NewClient(site.Client(root.Host))
	api.BaseURL, api.UserAgent = root, "fixmine"
	return &forge{site: site, api: api, graphPath: graphPath}, nil
}

func (f *forge) Requests(ctx context.Context, commits []tracker.Commit, found func(tracker.Commit, *tracker.Request)) error {
	if f.site.Token != "" {
		return explain(inBatches(commits, func(batch []tracker.Commit) error { return f.graphRequests(ctx, batch, found) }))
	}
	for _, commit := range commits {
		request, err := f.restRequest(ctx, commit)
		if err != nil {
			return explain(err)
		}
		found(commit, request)
	}
	return nil
}

func (f *forge) Issues(ctx context.Context, questions []tracker.Question, found func(tracker.Question, *tracker.Issue)) error {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q tracker.Question) bool {
		return q.Host != f.site.Host || !q.Numbered() || strings.Count(q.Repo, "/") != 1
	})
	if f.site.Token != "" {
		return explain(inBatches(questions, func(batch []tracker.Question) error { return f.graphIssues(ctx, batch, found) }))
	}
	for _, q := range questions {
		issue, err := f.restIssue(ctx, q.Ref)
		if err != nil {
			return explain(err)
		}
		found(q, issue)
	}
	return nil
}

var (
	attachment = regexp.MustCompile(`^/(?:user-attachments/assets|storage/user|user/\d+/files|[^/]+/[^/]+/assets)/`)
	// publicStorage holds what is attached on github.com, which redirects to it.
	publicStorage = regexp.MustCompile(`^(?:(?:private-)?user-images\.githubusercontent\.com|github-production-user-asset-6210df\.s3\.amazonaws\.com)$`)
)

func (f *forge) Image(ctx context.Context, _ link.Project, address string) ([]byte, error) {
	return f.site.Image(ctx, address, f.ownsImage)
}

func (f *forge) ownsImage(u *url.URL) bool {
	host := strings.ToLower(u.Host)
	return u.Scheme == f.site.Scheme && ((host == f.site.Host || host == "media."+f.site.Host) && attachment.MatchString(u.Path) ||
		f.site.Host == public && publicStorage.MatchString(host))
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
