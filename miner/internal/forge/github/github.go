// Package github is the client of GitHub and GitHub Enterprise Server. With a token
// it asks the GraphQL API in batches. Without one it asks the REST API, which shows neither
// the edits of an issue's body nor the issues that a pull request closes.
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

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

const public = "github.com"

// Kind describes GitHub to package forge.
var Kind = forge.Kind{
	Name: "github", PublicHost: public, IssuePath: "/issues/", SharesNumbers: true,
	Serves: serves, Token: token, Open: open,
	TokenHelp: "set GITHUB_TOKEN or run `gh auth login`; for Enterprise Server, set GH_HOST too",
}

// tokenHost is the host that the tokens in the environment are for.
func tokenHost() string {
	return forge.HostOf(cmp.Or(os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GH_HOST"), public))
}

func serves(host string) bool {
	return host == tokenHost() || strings.HasPrefix(host, "github.") || strings.HasSuffix(host, ".ghe.com")
}

func token(ctx context.Context, host string) string {
	names := []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"}
	for _, name := range names {
		isForHost := host == tokenHost() && (host != public || !strings.Contains(name, "ENTERPRISE"))
		if value := strings.TrimSpace(os.Getenv(name)); value != "" && isForHost {
			return value
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname="+host)
	// gh would print the value of one of these variables for any host.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

type client struct {
	site forge.Site
	api  *gh.Client
	// graphPath leads from the root of REST to GraphQL.
	graphPath string
	// fullName is the repository's present name, once it had to be asked.
	fullName string
}

func open(site forge.Site) (forge.API, error) {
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
	return &client{site: site, api: api, graphPath: graphPath}, nil
}

func (c *client) PullRequests(ctx context.Context, questions []forge.Question,
	found func(forge.Question, *forge.PullRequest)) error {
	if c.site.Token != "" {
		return inBatches(questions, func(batch []forge.Question) error { return c.graphRequests(ctx, batch, found) })
	}
	return forge.AskEach(ctx, questions, found, c.restRequest, explainOne)
}

func (c *client) Issues(ctx context.Context, questions []issues.Question, found func(issues.Question, *issues.Issue)) error {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q issues.Question) bool {
		return q.Host != c.site.Host || !q.Numbered() || strings.Count(q.Repo, "/") != 1
	})
	if c.site.Token != "" {
		return inBatches(questions, func(batch []issues.Question) error { return c.graphIssues(ctx, batch, found) })
	}
	return forge.AskEach(ctx, questions, found, c.restIssue, explainOne)
}

// isRefusal reports whether err is about one thing that was asked for, and not about the forge.
func isRefusal(err error) bool {
	return status(err) == http.StatusForbidden || status(err) == http.StatusUnavailableForLegalReasons
}

// status is the HTTP status of an error, or zero if the server gave none.
func status(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

var errNoRepository = errors.New("it has no such repository, or it is private")

// explainOne is explain for the error of a single question, which may have been refused.
func explainOne(err error) error {
	if isRefusal(err) {
		return forge.Denied(explain(err))
	}
	return explain(err)
}

// explain rewords an error for the warning about the forge, in which "it" is the forge.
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
