package forge

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// reply is a response, or the error of a try that gave none.
type reply struct {
	code   int
	body   string
	header http.Header
	err    error
}

// play posts a request to a server that gives the replies in turn, and then repeats the last.
// It says at which times the tries came, on a fake clock, and how the request ended.
func play(t *testing.T, replies ...reply) string {
	var outcome string
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var tries []time.Duration
		server := func(request *http.Request) (*http.Response, error) {
			if sent, _ := io.ReadAll(request.Body); string(sent) != "query" {
				t.Errorf("sent %q", sent)
			}
			r := replies[min(len(tries), len(replies)-1)]
			tries = append(tries, time.Since(start))
			if r.err != nil {
				return nil, r.err
			}
			body := io.NopCloser(strings.NewReader(r.body))
			return &http.Response{StatusCode: r.code, Header: r.header, Body: body, Request: request}, nil
		}
		warnings := 0
		client := http.Client{Transport: &transport{base: roundTripper(server), dir: dir, warn: func(string) { warnings++ }}}
		response, err := client.Post("http://forge.test", "text/plain", strings.NewReader("query"))
		outcome = fmt.Sprint(tries, " ", warnings, " warnings: ")
		if err != nil {
			outcome += errors.Unwrap(err).Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		outcome += fmt.Sprint(response.StatusCode, " ", string(body))
	})
	return outcome
}

func TestRetries(t *testing.T) {
	const gaveUp = "[0s 1m0s 3m0s] 2 warnings: its rate limit lasts another 4m0s, and a run waits at most 5m0s in all"
	ok := reply{code: 200, body: "ok"}
	down := reply{code: 503, body: "down"}
	after := func(value string) reply { return reply{code: 429, header: http.Header{"Retry-After": {value}}} }
	// The fake clock starts at midnight on 1 January 2000, which is 946684800.
	spent := reply{code: 403, header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"946684809"}}}
	for name, c := range map[string]struct {
		replies []reply
		want    string
	}{
		"a secondary limit with no end": {[]reply{{code: 403, body: "You have exceeded a secondary rate limit"}}, gaveUp},
		"a 429 with no end":             {[]reply{{code: 429}}, gaveUp},
		"GraphQL's limit":               {[]reply{{code: 200, body: `{"errors":[{"type":"RATE_LIMITED"}]}`}}, gaveUp},
		"Retry-After in seconds":        {[]reply{after("7"), ok}, "[0s 7s] 1 warnings: 200 ok"},
		"Retry-After as a date":         {[]reply{after("Sat, 01 Jan 2000 00:00:30 GMT"), ok}, "[0s 30s] 1 warnings: 200 ok"},
		"a limit's reset":               {[]reply{spent, ok}, "[0s 10s] 1 warnings: 200 ok"},
		"a lasting outage":              {[]reply{down}, "[0s 500ms 1.5s] 0 warnings: 503 down"},
		"a dropped connection":          {[]reply{{err: io.ErrUnexpectedEOF}}, "[0s 500ms 1.5s] 0 warnings: unexpected EOF"},
		"a timeout":                     {[]reply{{err: os.ErrDeadlineExceeded}}, "[0s] 0 warnings: i/o timeout"},
		"a refusal":                     {[]reply{{code: 403, body: "no"}}, "[0s] 0 warnings: 403 no"},
		"limits use up no retry": {
			[]reply{down, after("1"), after("1"), down, ok}, "[0s 500ms 1.5s 2.5s 3.5s] 2 warnings: 200 ok",
		},
	} {
		if got := play(t, c.replies...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAPageIsConfirmedByItsETag(t *testing.T) {
	sent := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		sent++
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Etag", `"1"`)
		w.Header().Set("X-Next-Page", "2")
		_, _ = io.WriteString(w, "[]")
	}))
	defer server.Close()
	client := http.Client{Transport: &transport{base: network, dir: t.TempDir()}}
	for range 2 {
		response, err := client.Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusOK || string(body) != "[]" || response.Header.Get("X-Next-Page") != "2" || sent != 1 {
			t.Errorf("got %d %q %v after %d full responses", response.StatusCode, body, response.Header, sent)
		}
	}
}
