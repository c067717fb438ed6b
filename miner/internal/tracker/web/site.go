package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// MaxImage is the size of the largest image that is fetched.
const MaxImage = 5 << 20

// Site is a project on a forge, and the way to it.
type Site struct {
	Scheme string
	link.Project
	Token     string
	Transport http.RoundTripper
}

// Root is the forge's address, without a final slash.
func (s Site) Root() string { return s.Scheme + "://" + s.Host }

// CanCarryToken reports whether a token would stay secret on the way.
func (s Site) CanCarryToken() bool {
	name := (&url.URL{Host: s.Host}).Hostname()
	return s.Scheme == "https" || name == "localhost" || net.ParseIP(name).IsLoopback()
}

// Client sends the token to the forge's host and to the others named, and to no
// host that they redirect to.
func (s Site) Client(others ...string) *http.Client {
	signed := &oauth2.Transport{Base: s.Transport, Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.Token})}
	return &http.Client{Transport: roundTripper(func(request *http.Request) (*http.Response, error) {
		if host := strings.ToLower(request.URL.Host); s.Token != "" && request.URL.Scheme == s.Scheme && (host == s.Host || slices.Contains(others, host)) {
			return signed.RoundTrip(request)
		}
		return s.Transport.RoundTrip(request)
	})}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// Image fetches address, if own holds for it and for each redirect.
func (s Site) Image(ctx context.Context, address string, own func(*url.URL) bool) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.User != nil || strings.Contains(request.URL.Path, "..") || !own(request.URL) {
		return nil, tracker.ErrNoImage
	}
	client := s.Client()
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > 5 || !own(next.URL) {
			return tracker.ErrNoImage
		}
		return nil
	}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // The address of a redirect is signed.
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= 500 {
		return nil, fmt.Errorf("an image's server answers %s", response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxImage+1))
	if err == nil && (response.StatusCode != http.StatusOK || len(data) > MaxImage || ImageExtension(data) == "") {
		return nil, tracker.ErrNoImage
	}
	return data, err
}

// ImageExtension is empty for what is no picture, and for SVG, which can hold a script.
func ImageExtension(data []byte) string {
	return map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}[http.DetectContentType(data)]
}

// HostOf reads a setting that names a forge, with or without a scheme.
func HostOf(setting string) string {
	if _, rest, ok := strings.Cut(setting, "://"); ok {
		setting = rest
	}
	host, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(setting)), "/")
	return host
}
