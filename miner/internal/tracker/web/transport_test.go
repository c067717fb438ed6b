package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestALimitWithNoEndIsBackedOffFromWithinTheBound(t *testing.T) {
	for code, body := range map[int]string{
		http.StatusForbidden:       `{"message":"You have exceeded a secondary rate limit"}`,
		http.StatusTooManyRequests: "",
		http.StatusOK:              `{"errors":[{"type":"RATE_LIMITED"}]}`,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if sent, _ := io.ReadAll(r.Body); string(sent) != "query" {
				t.Errorf("sent %q", sent)
			}
			w.WriteHeader(code)
			_, _ = io.WriteString(w, body)
		}))
		var pauses []time.Duration
		told := 0
		client := http.Client{Transport: &Transport{
			Dir: t.TempDir(), Waiting: func(string) { told++ },
			Sleep: func(_ context.Context, pause time.Duration) error { pauses = append(pauses, pause); return nil },
		}}
		response, err := client.Post(server.URL, "text/plain", strings.NewReader("query"))
		if err == nil {
			response.Body.Close()
		}
		if got := fmt.Sprint(pauses, told, err); !strings.HasPrefix(got, "[1m0s 2m0s] 2") || !strings.Contains(got, "at most 5m") {
			t.Errorf("%d: %s", code, got)
		}
		server.Close()
	}
}

func TestATokenNeedsASafeWay(t *testing.T) {
	for address, want := range map[string]bool{"https://git.example.com": true, "http://git.example.com": false, "http://127.0.0.1:80": true} {
		var site Site
		if site.Scheme, site.Host, _ = strings.Cut(address, "://"); site.CanCarryToken() != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}
