package forge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
)

const (
	// maxWait bounds the time that one run spends waiting for rate limits.
	maxWait = 5 * time.Minute
	// maxRetries bounds the retries of one request after an outage. Rate limits do not count.
	maxRetries = 2
	maxBody    = 64 << 20
)

// network gives up on a host that does not answer within seconds. GitHub ends its
// own slowest queries after ten.
var network = &http.Transport{
	Proxy:                 http.ProxyFromEnvironment,
	DialContext:           (&net.Dialer{Timeout: 4 * time.Second}).DialContext,
	TLSHandshakeTimeout:   4 * time.Second,
	ResponseHeaderTimeout: 15 * time.Second,
	IdleConnTimeout:       30 * time.Second,
	ForceAttemptHTTP2:     true,
}

// transport retries after outages, waits out rate limits, and makes requests conditional. It is for
// requests that change nothing, sent one at a time. A response that it returns has been read whole.
type transport struct {
	base http.RoundTripper
	// dir keeps responses, to be confirmed by their ETag.
	dir  string
	warn func(string)
	// waited is the time spent on rate limits so far.
	waited time.Duration
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	x := &exchange{transport: t, host: request.URL.Host, limitPause: time.Minute}
	// The site's client follows redirects, since it decides which hosts get the token.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	retrying := retryablehttp.RoundTripper{Client: &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: roundTripper(x.try), CheckRedirect: noRedirect},
		RetryMax:     math.MaxInt, // shouldRetry has a bound for each cause.
		CheckRetry:   x.shouldRetry,
		Backoff:      func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return x.pause },
		ErrorHandler: func(_ *http.Response, err error, _ int) (*http.Response, error) { return nil, err },
	}}
	response, err := retrying.RoundTrip(request.Clone(request.Context()))
	if err == nil {
		response.Header.Del("X-Ratelimit-Reset") // With it, go-github would fail the next request unsent.
	}
	return response, err
}

// exchange is the state of one request across its tries.
type exchange struct {
	*transport
	host string
	// body is that of the last response.
	body    []byte
	retries int
	// pause comes before the next try. limitPause is the next one for a rate limit that names no end.
	pause, limitPause time.Duration
}

// page is a response that the server can confirm with a 304.
type page struct {
	ETag, Link, NextPage string
	Body                 []byte
}

// try reads the whole response, so that a connection that drops halfway is retried too.
// If a page was kept for the request, that is conditional, and a 304 turns into the page.
func (x *exchange) try(original *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(original.Context(), time.Minute)
	defer cancel()
	request := original.Clone(ctx)
	path := filepath.Join(x.dir, cache.Key(request.URL.String())+".page")
	storable := request.Method == http.MethodGet && request.Header.Get("Cache-Control") != "no-store"
	kept, _, _ := disk.ReadRecord[page](path) // Most requests are new.
	conditional := storable && kept.ETag != ""
	if conditional {
		request.Header.Set("If-None-Match", kept.ETag)
	}
	response, err := x.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if x.body, err = io.ReadAll(io.LimitReader(response.Body, maxBody)); err != nil {
		return nil, err
	}
	header := response.Header
	fresh := page{header.Get("Etag"), header.Get("Link"), header.Get("X-Next-Page"), x.body}
	isJSON := strings.Contains(header.Get("Content-Type"), "json")
	switch {
	case conditional && response.StatusCode == http.StatusNotModified:
		response.StatusCode = http.StatusOK
		header.Set("Link", kept.Link)
		header.Set("X-Next-Page", kept.NextPage)
		x.body = kept.Body
	case storable && response.StatusCode == http.StatusOK && fresh.ETag != "" && isJSON:
		_ = disk.WriteRecord(path, fresh) // If this fails, the page is only fetched again.
	}
	response.Body = io.NopCloser(bytes.NewReader(x.body))
	response.ContentLength = int64(len(x.body))
	return response, nil
}

// shouldRetry is a [retryablehttp.CheckRetry] that also sets the pause.
func (x *exchange) shouldRetry(_ context.Context, response *http.Response, err error) (bool, error) {
	if err != nil || !isRateLimited(response, x.body) {
		x.retries++
		x.pause = time.Duration(x.retries) * time.Second / 2
		return x.retries <= maxRetries && isOutage(response, err), nil
	}
	x.pause = resetIn(response.Header)
	if x.pause == 0 {
		x.pause = x.limitPause
		x.limitPause *= 2
	}
	x.waited += x.pause
	if x.waited > maxWait {
		return false, fmt.Errorf("its rate limit lasts another %v, and a run waits at most %v in all", x.pause, maxWait)
	}
	until := time.Now().Add(x.pause).Format(time.TimeOnly)
	x.warn(fmt.Sprintf("%s has limited the rate of requests; waiting %v, until %s", x.host, x.pause, until))
	return true, nil
}

// isOutage reports whether another try could succeed. After a timeout, it would only take as long to fail.
func isOutage(response *http.Response, err error) bool {
	if err == nil {
		return response.StatusCode >= 500
	}
	cause, ok := errors.AsType[net.Error](errors.Unwrap(err))
	timedOut := ok && cause.Timeout()
	return !timedOut && !errors.Is(err, context.Canceled)
}

// graphLimit is how GraphQL reports a rate limit, with status 200. A quote in a string is
// escaped, so no issue's text can match.
var graphLimit = regexp.MustCompile(`[{,]\s*"type"\s*:\s*"RATE_LIMIT(?:ED)?"`)

func isRateLimited(response *http.Response, body []byte) bool {
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return resetIn(response.Header) > 0 || strings.Contains(strings.ToLower(string(body)), "rate limit")
	default:
		return response.Request.Method == http.MethodPost && graphLimit.Match(body)
	}
}

// resetIn returns how long a rate limit lasts by the server's own clock, or zero if the server does not say.
func resetIn(header http.Header) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until := func(end time.Time) time.Duration { return max(end.Sub(now).Round(time.Second), time.Second) }
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return until(now.Add(time.Duration(seconds) * time.Second))
	}
	if end, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return until(end)
	}
	for _, prefix := range []string{"X-Ratelimit-", "Ratelimit-"} {
		reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64)
		if err == nil && header.Get(prefix+"Remaining") == "0" {
			return until(time.Unix(reset+1, 0))
		}
	}
	return 0
}
