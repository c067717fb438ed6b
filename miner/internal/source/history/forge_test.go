package history_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

const (
	token = "dummy-token"
	// pageSize is small, so that every list has pages.
	pageSize = 2
	png      = "\x89PNG\r\n\x1a\npixels"
)

type obj = map[string]any

// forge is a stand-in for GitHub and GitLab that holds the project acme/lib.
type forge struct {
	*httptest.Server
	t *testing.T
	// kind is graphql, rest or gitlab.
	kind   string
	pulls  []*pull
	issues map[string]*issue // By "owner/name#12".
	// fault may answer a request itself.
	fault func(w http.ResponseWriter, r *http.Request) bool

	mu          sync.Mutex
	requests    []string
	notModified int
	warnings    []string
}

type pull struct {
	number              int
	title, body, branch string
	opened              string
	labels, closes      []string
	// landed holds the commits that it put on the target, and commits its own as "ID TIME AUTHOR".
	landed, commits []string
}

// issue has versions of its title and body, and comments, each as "TIME TEXT".
type issue struct {
	titles, bodies, comments []string
	labels                   []string
	closed, movedTo          string
	deleted                  bool
}

func newIssue(opened, title, body string) *issue {
	return &issue{titles: []string{opened + " " + title}, bodies: []string{opened + " " + body}}
}

func stamp(version string) string { return at(strings.Fields(version)[0]) }

func at(day string) string {
	if len(day) == len(time.DateOnly) {
		return day + "T00:00:00Z"
	}
	return day
}

func textOf(version string) string { _, text, _ := strings.Cut(version, " "); return text }

func last(versions []string) string { return textOf(versions[len(versions)-1]) }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// eachForge runs the conformance test on every client, or under -short on the first.
func eachForge(t *testing.T, test func(*testing.T, *forge)) {
	for _, kind := range []string{"graphql", "rest", "gitlab"} {
		t.Run(kind, func(t *testing.T) {
			if kind != "graphql" {
				testutil.Slow(t)
			}
			test(t, newForge(t, kind))
		})
	}
}

func newForge(t *testing.T, kind string) *forge {
	f := &forge{t: t, kind: kind, issues: map[string]*issue{}}
	mux := http.NewServeMux()
	f.serveGitHub(mux)
	f.serveGitLab(mux)
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.requests = append(f.requests, r.URL.RequestURI())
		if given := r.Header.Get("Authorization"); given != "Bearer "+token && (given != "" || kind != "rest") {
			http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
		} else if f.fault == nil || !f.fault(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.Close)
	for _, name := range []string{"GITHUB_SERVER_URL", "GH_HOST", "GITLAB_HOST", "GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"} {
		t.Setenv(name, "")
	}
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	t.Setenv(f.either("GH_HOST", "GITLAB_HOST"), f.URL)
	if kind != "rest" {
		t.Setenv(f.tokenName(), token)
	}
	return f
}

// either picks the word for the forge's kind.
func (f *forge) either(github, gitlab string) string {
	if f.kind == "gitlab" {
		return gitlab
	}
	return github
}

func (f *forge) tokenName() string { return f.either("GITHUB_TOKEN", "GITLAB_TOKEN") }

func (f *forge) issueURL(name string) string {
	return f.URL + "/" + strings.Replace(name, "#", f.either("/issues/", "/-/issues/"), 1)
}

func (f *forge) holding(commit string) []*pull {
	return slices.DeleteFunc(slices.Clone(f.pulls), func(p *pull) bool { return !slices.Contains(p.landed, commit) })
}

func (f *forge) pull(number string) *pull {
	if i := slices.IndexFunc(f.pulls, func(p *pull) bool { return strconv.Itoa(p.number) == number }); i >= 0 {
		return f.pulls[i]
	}
	return nil
}

func (f *forge) reply(w http.ResponseWriter, r *http.Request, value any) {
	body, _ := json.Marshal(value)
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(body))
	if r.Header.Get("If-None-Match") == etag {
		f.notModified++
		w.Header().Del("Link")
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Etag", etag)
	_, _ = w.Write(body)
}

func (f *forge) replyPage(w http.ResponseWriter, r *http.Request, items []obj) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page*pageSize < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?page=%d>; rel="next"`, f.URL, r.URL.EscapedPath(), page+1))
		w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
	}
	f.reply(w, r, append([]obj{}, items[(page-1)*pageSize:min(page*pageSize, len(items))]...))
}

// mine finds the forge from the clone's origin, and returns the changes in order.
func (f *forge) mine(p *project, opts miner.Options) []task.Change {
	f.t.Helper()
	p.Git("config", "remote.origin.url", f.URL+"/acme/lib.git")
	f.mu.Lock()
	f.requests = nil
	f.warnings = nil
	f.mu.Unlock()
	opts.Repo = p.Dir
	opts.Settings.Since = since
	opts.Warn = func(text string) { f.warnings = append(f.warnings, text) }
	changes, err := miner.Mine(f.t.Context(), opts)
	if err != nil {
		f.t.Fatal(err)
	}
	return changes
}

func each[T any](items []T, convert func(T) obj) []obj {
	all := []obj{}
	for _, item := range items {
		all = append(all, convert(item))
	}
	return all
}
