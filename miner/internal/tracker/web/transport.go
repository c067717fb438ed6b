// Package web is the HTTP that the forges' clients share: bounded retries,
// waiting out rate limits, conditional requests, and keeping a token to its host.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxWait bounds the time that one run spends waiting for rate limits.
	MaxWait = 5 * time.Minute
	tries   = 3
	maxBody = 64 << 20
)

// Transport sends requests that change nothing, one at a time. A response that
// it returns has been read whole.
type Transport struct {
	// Dir keeps responses, to be confirmed by their ETag.
	Dir string
	// Waiting is told of each wait for a rate limit.
	Waiting func(string)
	// Sleep is replaced by tests.
	Sleep func(context.Context, time.Duration) error

	waited time.Duration
}

// direct gives up on a host that does not answer within seconds. GitHub ends its
// own slowest queries after ten.
var direct = &http.Transport{
	Proxy:                 http.ProxyFromEnvironment,
	DialContext:           (&net.Dialer{Timeout: 4 * time.Second}).DialContext,
	TLSHandshakeTimeout:   4 * time.Second,
	ResponseHeaderTimeout: 15 * time.Second,
	IdleConnTimeout:       30 * time.Second,
	ForceAttemptHTTP2:     true,
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	backoff := time.Minute
	for failures := 0; ; {
		response, body, err := t.once(request)
		var pause time.Duration
		switch {
		case err == nil && limited(response, body):
			if pause = resetIn(response.Header); pause == 0 {
				pause = backoff
				backoff = 2 * backoff
			}
			if t.waited += pause; t.waited > MaxWait {
				return nil, fmt.Errorf("its rate limit lasts another %v, and a run waits at most %v in all", pause, MaxWait)
			}
			t.Waiting(fmt.Sprintf("%s has limited the rate of requests; waiting %v, until %s", request.URL.Host, pause, time.Now().Add(pause).Format(time.TimeOnly)))
		case failures < tries-1 && (err != nil && !lasting(err) || err == nil && response.StatusCode >= 500):
			failures++
			pause = time.Duration(failures) * time.Second / 2
		case err != nil:
			return nil, err
		default:
			response.Header.Del("X-Ratelimit-Reset") // With it, go-github would fail the next request unsent.
			response.Body = io.NopCloser(bytes.NewReader(body))
			response.ContentLength = int64(len(body))
			return response, nil
		}
		if err := t.sleep(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

func (t *Transport) once(original *http.Request) (response *http.Response, body []byte, err error) {
	ctx, cancel := context.WithTimeout(original.Context(), time.Minute)
	defer cancel()
	request := original.Clone(ctx)
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	kept := t.recall(request)
	if response, err = direct.RoundTrip(request); err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxBody)); err != nil {
		return nil, nil, err
	}
	return response, t.remember(request, response, body, kept), nil
}

// lasting reports whether another try would only take as long to fail.
func lasting(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout() || errors.Is(err, context.Canceled)
}

// graphLimit is how GraphQL says it, in a 200. A quote in a string is escaped, so
// no issue's text can match.
var graphLimit = regexp.MustCompile(`[{,]\s*"type"\s*:\s*"RATE_LIMIT(?:ED)?"`)

func limited(response *http.Response, body []byte) bool {
	switch response.StatusCode {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return resetIn(response.Header) > 0 || strings.Contains(strings.ToLower(string(body)), "rate limit")
	default:
		return response.Request.Method == http.MethodPost && graphLimit.Match(body)
	}
}

// resetIn is zero where the server does not say. It goes by the server's own clock.
func resetIn(header http.Header) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	if seconds, notNumber := strconv.ParseInt(header.Get("Retry-After"), 10, 32); notNumber == nil {
		until = now.Add(time.Duration(seconds) * time.Second)
		err = nil
	}
	for _, prefix := range []string{"X-Ratelimit-", "Ratelimit-"} {
		if reset, notNumber := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64); err != nil && notNumber == nil && header.Get(prefix+"Remaining") == "0" {
			until = time.Unix(reset+1, 0)
			err = nil
		}
	}
	if err != nil {
		return 0
	}
	return max(until.Sub(now).Round(time.Second), time.Second)
}

func (t *Transport) sleep(ctx context.Context, pause time.Duration) error {
	if t.Sleep != nil {
		return t.Sleep(ctx, pause)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
