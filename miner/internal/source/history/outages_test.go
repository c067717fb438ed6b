package history_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

func oneFix(t *testing.T, f *forge) *project {
	p := newProject(t, nil)
	f.squash(p, 20, "Fixes #7")
	f.issues["acme/lib#7"] = newIssue("2026-03-01", "Crash", "")
	return p
}

func answer(code int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func dropConnection(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "100")
	_, _ = io.WriteString(w, `{"da`)
}

func TestPassingFaultsAreWaitedOut(t *testing.T) {
	testutil.Slow(t)
	eachForge(t, func(t *testing.T, f *forge) {
		faults := []http.HandlerFunc{dropConnection, answer(503, ""), answer(429, "", "Retry-After", "1"), answer(403, "", "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", "1")}
		f.fault = func(w http.ResponseWriter, r *http.Request) bool {
			if n := len(f.requests); n <= len(faults) {
				faults[n-1](w, r)
				return true
			}
			// The last request that a limit allows succeeds.
			w.Header().Set("X-Ratelimit-Remaining", "0")
			w.Header().Set("X-Ratelimit-Reset", "9999999999")
			return false
		}
		got := f.mine(oneFix(t, f), miner.Options{})[0]
		if got.Task.ProblemStatement != "Crash" || len(f.warnings) != 2 || !strings.Contains(f.warnings[0], "waiting 1s") {
			t.Errorf("got %q with %q", got.Task.ProblemStatement, f.warnings)
		}
	})
}

func TestALastingFaultWarnsOnceAndIsTriedAgain(t *testing.T) {
	testutil.Slow(t)
	eachForge(t, func(t *testing.T, f *forge) {
		p := oneFix(t, f)
		faults := map[string]http.HandlerFunc{
			"it wants a valid token":        answer(401, `{"message":"Bad credentials"}`),
			"or it is private":              answer(404, `{"message":"Not Found"}`),
			"it answers 500":                answer(500, `{"message":"No `+token+`"}`),
			"rate limit lasts another 1h0m": answer(429, "", "Retry-After", "3600"),
			"invalid character":             answer(200, "<html>Sign in</html>"),
		}
		if f.kind == "graphql" {
			faults["it answers FORBIDDEN: SAML"] = answer(200, `{"data":{"repository":null},"errors":[{"type":"FORBIDDEN","message":"SAML"}]}`)
			faults["Something went wrong"] = answer(200, `{"data":{"repository":{"c0":null}},"errors":[{"message":"Something went wrong"}]}`)
			faults["no such repository"] = answer(200, `{"data":{"repository":null},"errors":[{"type":"NOT_FOUND","path":["repository"]}]}`)
		}
		for want, fault := range faults {
			f.fault = func(w http.ResponseWriter, r *http.Request) bool { fault(w, r); return true }
			got := f.mine(p, miner.Options{})[0]
			if got.Task.StatementSource != task.SourceCommit || !got.Unanswered || len(f.requests) > 3 ||
				len(f.warnings) != 1 || !strings.Contains(f.warnings[0], want) || f.kind != "rest" && strings.Contains(f.warnings[0], token) {
				t.Errorf("%s: got %q after %q, with %q", want, got.Task.ProblemStatement, f.requests, f.warnings)
			}
		}
		f.fault = nil
		got := f.mine(p, miner.Options{})[0]
		equal(t, "afterwards", []any{got.Task.ProblemStatement, got.Unanswered}, []any{"Crash", false})
	})
}

func TestAForgeThatIsDown(t *testing.T) {
	testutil.Slow(t)
	eachForge(t, func(t *testing.T, f *forge) {
		p := newProject(t, nil)
		p.fix("Guard it\n\nFixes #7", "a")
		f.Close()
		got := f.mine(p, miner.Options{})[0].Task
		equal(t, "the task", []any{got.ProblemStatement, got.IssueURLs, len(f.warnings)}, []any{"Guard it", []string{f.issueURL("acme/lib#7")}, 1})
	})
}

func TestAnInterruptedRunGoesOn(t *testing.T) {
	for _, kind := range []string{"rest", "gitlab"} {
		f := newForge(t, kind)
		p := oneFix(t, f)
		f.issues["acme/lib#7"].comments = []string{"2026-03-02 A", "2026-03-02 B", "2026-03-02 C"}
		f.fault = func(w http.ResponseWriter, r *http.Request) bool {
			cut := strings.Contains(r.URL.Path, "/issues/7/") && r.FormValue("page") == "2"
			if cut {
				w.WriteHeader(http.StatusTeapot)
			}
			return cut
		}
		equal(t, "the first run", f.mine(p, miner.Options{})[0].Task.StatementSource, task.SourcePullRequest)
		f.fault = nil
		equal(t, "hints", len(f.mine(p, miner.Options{})[0].Task.HintsText), len("A\n\nB\n\nC"))
		equal(t, "requests, and 304s among them", []int{len(f.requests), f.notModified}, []int{3, 2})
	}
}

func TestATokenGoesOnlyToItsHost(t *testing.T) {
	eachForge(t, func(t *testing.T, f *forge) {
		p := oneFix(t, f)
		f.mine(p, miner.Options{})
		_ = filepath.WalkDir(os.Getenv("FIXMINE_CACHE"), func(path string, _ fs.DirEntry, _ error) error {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), token) {
				t.Errorf("%s holds the token", path)
			}
			return nil
		})

		other := newForge(t, "rest")
		other.fault = func(w http.ResponseWriter, r *http.Request) bool {
			equal(t, "the token", r.Header.Get("Authorization"), "")
			return false
		}
		t.Setenv("GH_HOST", f.URL)
		t.Setenv("GITLAB_HOST", f.URL)
		t.Setenv(f.tokenName(), token)
		kind := f.either("github", "gitlab")
		other.mine(p, miner.Options{Settings: task.Settings{Tracker: kind}})
		asked := len(other.requests)
		f.fault = func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
			return true
		}
		f.mine(p, miner.Options{Settings: task.Settings{Tracker: kind}})
		if asked == 0 || len(other.requests) == asked {
			t.Errorf("the other host got %d requests, and then %d", asked, len(other.requests))
		}
	})
}

func TestTheTokenOfGitHubsCLI(t *testing.T) {
	f := newForge(t, "graphql")
	t.Setenv("GITHUB_TOKEN", "")
	bin := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'auth token --hostname=%s' ] && echo %s\n", f.Listener.Addr(), token)
	if err := os.WriteFile(filepath.Join(bin, "gh"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	equal(t, "statement", f.mine(oneFix(t, f), miner.Options{})[0].Task.ProblemStatement, "Crash")
}

func TestTwoHundredCandidatesTakeFewRequests(t *testing.T) {
	testutil.Slow(t)
	f := newForge(t, "graphql")
	p := newProject(t, nil)
	for n := range 200 {
		id := p.fix(fmt.Sprintf("Guard it (#%d)", 1000+n), fmt.Sprint("f", n))
		f.pulls = append(f.pulls, &pull{number: 1000 + n, body: fmt.Sprint("Fixes #", n+1), opened: "2026-03-02", landed: []string{id}})
		f.issues[fmt.Sprint("acme/lib#", n+1)] = newIssue("2026-03-01", fmt.Sprint("Crash ", n), "")
	}
	check := func(requests int) {
		for n, c := range f.mine(p, miner.Options{}) {
			equal(t, "statement", c.Task.ProblemStatement, fmt.Sprint("Crash ", n))
		}
		equal(t, "requests", len(f.requests), requests)
	}
	check(8)

	// A batch that GitHub gives up on is halved.
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	f.fault = func(w http.ResponseWriter, r *http.Request) bool {
		if len(f.requests) == 1 {
			answer(200, `{"errors":[{"type":"RESOURCE_LIMITS_EXCEEDED"}]}`)(w, r)
		}
		return len(f.requests) == 1
	}
	check(1 + 8 + 4)
}

func TestAnAnonymousRunHasNothingOfTheToken(t *testing.T) {
	f := newForge(t, "graphql")
	p := oneFix(t, f)
	equal(t, "with the token", f.mine(p, miner.Options{})[0].Task.StatementSource, task.SourceIssue)
	// The forge refuses all who come without it.
	equal(t, "without", f.mine(p, miner.Options{Anonymous: true})[0].Task.StatementSource, task.SourceCommit)
}
