package github

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/fixmine/fixmine/miner/internal/forge"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

// serve returns a client of a server that has a fixed answer for each path. It answers "403" with that status.
func serve(t *testing.T, token string, answers map[string]string) (forge.API, issues.Project) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch answer := answers[strings.TrimPrefix(r.URL.Path, "/api/v3/repos/acme/lib")]; answer {
		case "":
			http.NotFound(w, r)
		case "403":
			http.Error(w, `{"message":"Forbidden"}`, http.StatusForbidden)
		default:
			_, _ = io.WriteString(w, answer)
		}
	}))
	t.Cleanup(server.Close)
	project := issues.Project{Host: server.Listener.Addr().String(), Repo: "acme/lib"}
	api, err := Kind.Open(forge.Site{Scheme: "http", Project: project, Token: token, Transport: server.Client().Transport})
	if err != nil {
		t.Fatal(err)
	}
	return api, project
}

func day(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }

// In both APIs, commit a is in a pull request, b is refused, and c is in none.
func TestPullRequests(t *testing.T) {
	for token, answers := range map[string]map[string]string{
		"": {
			"/commits/a/pulls": `[{"number":7,"title":"T","merged_at":"2026-03-05T00:00:00Z","merge_commit_sha":"a",
				"head":{"ref":"fix"},"base":{"repo":{"full_name":"Acme/lib"}},"labels":[{"name":"bug"}]}]`,
			"/pulls/7/commits": `[{"sha":"w","commit":{"author":{"email":"ann@example.com","date":"2026-03-02T00:00:00Z"}}}]`,
			"/commits/b/pulls": "403",
			"/commits/c/pulls": "[]",
		},
		"token": {"/api/graphql": `{"errors":[{"type":"FORBIDDEN","path":["repository","c1"]}],"data":{"repository":{
			"c0":{"associatedPullRequests":{"nodes":[{"number":7,"title":"T","mergedAt":"2026-03-05T00:00:00Z",
				"mergeCommit":{"oid":"a"},"headRefName":"fix","labels":{"nodes":[{"name":"bug"}]},
				"commits":{"nodes":[{"commit":{"oid":"w","authoredDate":"2026-03-02T00:00:00Z","author":{"email":"ann@example.com"}}}]}}]}},
			"c1":null,
			"c2":{"associatedPullRequests":{"nodes":[{"number":8,"mergedAt":"2026-03-05T00:00:00Z","repository":{"id":"upstream"}}]}}}}}`},
	} {
		api, _ := serve(t, token, answers)
		got := map[string]*forge.PullRequest{}
		err := api.PullRequests(t.Context(), []forge.Question{{ID: "a"}, {ID: "b"}, {ID: "c"}},
			func(q forge.Question, r *forge.PullRequest) { got[q.ID] = r })
		want := map[string]*forge.PullRequest{"c": nil, "a": {
			Number: 7, Title: "T", Merged: day(5), Branch: "fix", Labels: []string{"bug"}, Landed: "a",
			Commits: []forge.Commit{{ID: "w", Author: "ann@example.com", Time: day(2)}},
		}}
		if diff := gocmp.Diff(want, got); diff != "" || !errors.Is(err, forge.ErrDenied) {
			t.Errorf("with the token %q: %v\n%s", token, err, diff)
		}
	}
}

// In both APIs, issue 1 was renamed and edited, 2 is refused, and 3 is a pull request. Only GraphQL shows the edit.
func TestIssues(t *testing.T) {
	for token, answers := range map[string]map[string]string{
		"": {
			"/issues/1": `{"html_url":"U","title":"New","body":"Cure","created_at":"2026-03-01T00:00:00Z","updated_at":"2026-03-09T00:00:00Z"}`,
			"/issues/1/timeline": `[{"event":"renamed","created_at":"2026-03-04T00:00:00Z","rename":{"from":"Old"}},
				{"event":"commented","body":"Me too","created_at":"2026-03-02T00:00:00Z"},
				{"event":"commented","body":"Stale","created_at":"2026-03-02T00:00:00Z","user":{"type":"Bot"}}]`,
			"/issues/2": "403",
			"/issues/3": `{"pull_request":{"url":"x"}}`,
		},
		"token": {"/api/graphql": `{"errors":[{"type":"FORBIDDEN","path":["i1","issueOrPullRequest"]}],"data":{
			"i0":{"issueOrPullRequest":{"url":"U","title":"New","body":"Cure","createdAt":"2026-03-01T00:00:00Z",
				"userContentEdits":{"nodes":[{"editedAt":"2026-03-09T00:00:00Z","diff":"Cure"},{"editedAt":"2026-03-01T00:00:00Z","diff":"Symptom"}]},
				"timelineItems":{"nodes":[{"createdAt":"2026-03-04T00:00:00Z","previousTitle":"Old"}]},
				"comments":{"nodes":[{"body":"Me too","createdAt":"2026-03-02T00:00:00Z"},
					{"body":"Stale","createdAt":"2026-03-02T00:00:00Z","author":{"__typename":"Bot"}}]}}},
			"i1":{"issueOrPullRequest":null},
			"i2":{"issueOrPullRequest":{}}}}`},
	} {
		api, project := serve(t, token, answers)
		var questions []issues.Question
		for _, key := range []string{"1", "2", "3", "PROJ-4"} {
			questions = append(questions, issues.Question{Ref: issues.Ref{Project: project, Key: key}})
		}
		got := map[string]*issues.Issue{}
		err := api.Issues(t.Context(), questions, func(q issues.Question, issue *issues.Issue) { got[q.Key] = issue })
		want := &issues.Issue{
			URL: "U", Opened: day(1), Title: issues.History{{Text: "Old"}, {Since: day(4), Text: "New"}},
			Body: issues.History{{Text: "Cure"}}, Unseen: day(9), Comments: []issues.Comment{{Body: "Me too", Changed: day(2)}},
		}
		if token != "" {
			want.Body = issues.History{{Text: "Symptom"}, {Since: day(9), Text: "Cure"}}
			want.Unseen = time.Time{}
		}
		if diff := gocmp.Diff(map[string]*issues.Issue{"1": want, "3": nil}, got); diff != "" || !errors.Is(err, forge.ErrDenied) {
			t.Errorf("with the token %q: %v\n%s", token, err, diff)
		}
	}
}

func TestAHeavyBatchIsHalvedUntilItIsSmall(t *testing.T) {
	for limit, want := range map[int]string{50: "[50 10] <nil>", 25: "[50 25 25 10] <nil>", 1: "[50 25 13 7 4] " + errHeavy.Error()} {
		var sizes []int
		err := inBatches(make([]int, 60), func(batch []int) error {
			sizes = append(sizes, len(batch))
			if len(batch) > limit {
				return errHeavy
			}
			return nil
		})
		if got := fmt.Sprint(sizes, " ", err); got != want {
			t.Errorf("with room for %d: got %s, want %s", limit, got, want)
		}
	}
}
