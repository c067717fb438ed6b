package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

// maxImage is the size of the largest image that is fetched.
const maxImage = 5 << 20

// Site is a project on a forge, and how to reach it.
type Site struct {
	Scheme string
	issues.Project
	Token     string
	Transport http.RoundTripper
}

var projectPath = regexp.MustCompile(`^[\w.-]+(?:/[\w.-]+)+$`)

// siteOf is zero for a remote that is not a project on a server.
func siteOf(remote string) Site {
	parsed, err := url.Parse(git.AsURL(remote))
	if err != nil {
		return Site{}
	}
	repo := strings.TrimSuffix(strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"), "/")
	scheme := parsed.Scheme
	host := parsed.Host
	if scheme != "http" && scheme != "https" { // Its port is not the web server's.
		scheme = "https"
		host = strings.TrimPrefix(strings.TrimPrefix(parsed.Hostname(), "ssh."), "altssh.")
	}
	host = strings.TrimPrefix(strings.ToLower(host), "www.")
	if host == "" || !projectPath.MatchString(repo) {
		return Site{}
	}
	if alias, _, _ := strings.Cut(host, "-"); parsed.Scheme == "ssh" && (alias == "github.com" || alias == "gitlab.com") {
		host = alias // As in git@github.com-work:team/app.
	}
	return Site{Scheme: scheme, Project: issues.Project{Host: host, Repo: repo}}
}

// Root is the forge's address, without a final slash.
func (s Site) Root() string { return s.Scheme + "://" + s.Host }

// canCarryToken reports whether a token would stay secret on the way.
func (s Site) canCarryToken() bool {
	name := (&url.URL{Host: s.Host}).Hostname()
	return s.Scheme == "https" || name == "localhost" || net.ParseIP(name).IsLoopback()
}

// Client returns an HTTP client that sends the token to the forge's host and to the others
// named, and never to a host that they redirect to.
func (s Site) Client(others ...string) *http.Client {
	signed := &oauth2.Transport{Base: s.Transport, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.Token})}
	return &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		host := strings.ToLower(request.URL.Host)
		if s.Token != "" && request.URL.Scheme == s.Scheme && (host == s.Host || slices.Contains(others, host)) {
			return signed.RoundTrip(request)
		}
		return s.Transport.RoundTrip(request)
	})}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Image fetches an image, or gives nil. own reports whether a URL is the forge's, and must hold for each redirect too.
func (s Site) Image(ctx context.Context, address string, own func(*url.URL) bool) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.User != nil || strings.Contains(request.URL.Path, "..") || !own(request.URL) {
		return nil, nil
	}
	client := s.Client()
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 5 || !own(next.URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // The URL is left out, since that of a redirect is signed.
	}
	defer response.Body.Close()
	if response.StatusCode >= 500 {
		return nil, fmt.Errorf("an image's server answers %s", response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxImage+1))
	if err != nil || response.StatusCode != http.StatusOK || len(data) > maxImage || issues.ImageExtension(data) == "" {
		return nil, err
	}
	return data, nil
}

// HostOf reads a setting that names a forge, with or without a scheme.
func HostOf(setting string) string {
	if _, rest, ok := strings.Cut(setting, "://"); ok {
		setting = rest
	}
	host, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(setting)), "/")
	return host
}
