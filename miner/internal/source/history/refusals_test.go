package history_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/miner"
	"github.com/fixmine/fixmine/task"
)

// forbid nulls a field in each GraphQL answer that has it, and says why.
func (f *forge) forbid(path ...any) {
	f.fault = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost {
			return false
		}
		whole := httptest.NewRecorder()
		f.graphQL(whole, r)
		var answer obj
		_ = json.Unmarshal(whole.Body.Bytes(), &answer)
		if setNull(answer["data"], path) {
			answer["errors"] = []obj{{"type": "FORBIDDEN", "path": path, "message": "Resource not accessible by integration"}}
		}
		f.reply(w, r, answer)
		return true
	}
}

func setNull(value any, path []any) bool {
	switch container := value.(type) {
	case obj:
		inner, found := container[path[0].(string)]
		if !found || len(path) > 1 {
			return found && setNull(inner, path[1:])
		}
		container[path[0].(string)] = nil
		return true
	case []any:
		if len(path) > 1 {
			return setNull(container[path[0].(int)], path[1:])
		}
		container[path[0].(int)] = nil
		return true
	}
	return false
}

// twoFixes has an untouched change, and then one whose issue was edited after work began.
func twoFixes(t *testing.T, f *forge) *project {
	p := newProject(t, nil)
	f.squash(p, 20, "Fixes #6")
	f.squash(p, 21, "").closes = []string{"acme/lib#7"}
	f.issues["acme/lib#6"] = newIssue("2026-03-01", "Other", "")
	f.issues["acme/lib#7"] = &issue{
		titles: []string{"2026-03-01 Crash"}, bodies: []string{"2026-03-01 Symptom", "2026-03-15 Cure"},
		comments: []string{"2026-03-02 Guard it. EDITED 2026-03-15"},
	}
	return p
}

func outcome(c task.Change) string {
	words := append(strings.Fields(c.Task.ProblemStatement+" "+c.Task.HintsText), c.Task.Flags...)
	if c.Unanswered {
		words = append(words, "(unanswered)")
	}
	return strings.Join(words, " ")
}

func TestAForbiddenFieldCostsOnlyItself(t *testing.T) {
	testutil.Slow(t)
	request := []any{"repository", "c0", "associatedPullRequests", "nodes", 0}
	issue := []any{"i0", "issueOrPullRequest"}
	in := func(path []any, more ...any) []any { return slices.Concat(path, more) }
	for _, c := range []struct {
		path []any
		want string
	}{
		{in(request, "labels"), "Crash Symptom"},
		{in(request, "commits", "nodes", 0), "Crash Symptom date_unverified"},
		{in(request, "closingIssuesReferences", "nodes", 0), "Guard against empty input (unanswered)"},
		{request, "Guard the index date_unverified (unanswered)"},
		{issue, "Guard against empty input (unanswered)"},
		{in(issue, "userContentEdits"), "Crash Cure issue_edited"},
		{in(issue, "timelineItems"), "Crash Symptom issue_unverified"},
		{in(issue, "comments", "nodes", 0, "lastEditedAt"), "Crash Symptom"},
	} {
		f := newForge(t, "graphql")
		p := twoFixes(t, f)
		f.forbid(c.path...)
		got := f.mine(p, miner.Options{})
		equal(t, fmt.Sprint(c.path), []any{outcome(got[0]), outcome(got[1]), len(f.warnings)}, []any{"Other", c.want, 1})
		f.fault = nil
		equal(t, fmt.Sprint(c.path, " with access"), outcome(f.mine(p, miner.Options{})[1]), "Crash Symptom")
	}
}

func TestAForbiddenAddressCostsOnlyItself(t *testing.T) {
	testutil.Slow(t)
	for _, c := range []struct{ kind, suffix, want string }{
		{"gitlab", "/21/closes_issues", "Guard against empty input (unanswered)"},
		{"gitlab", "/21/commits", "Crash Cure date_unverified issue_edited"},
		{"gitlab", "/issues/7", "Guard against empty input (unanswered)"},
		{"gitlab", "/issues/7/notes", "Crash Cure issue_unverified"},
		{"rest", "/21/commits", "Crash Cure date_unverified issue_unverified"},
		{"rest", "/issues/7", "Guard against empty input (unanswered)"},
		{"rest", "/issues/7/timeline", "Crash Cure issue_unverified"},
	} {
		f := newForge(t, c.kind)
		p := twoFixes(t, f)
		if c.kind == "rest" {
			f.pulls[1].body = "Fixes #7"
		}
		f.fault = func(w http.ResponseWriter, r *http.Request) bool {
			refused := strings.HasSuffix(r.URL.Path, c.suffix)
			if refused {
				answer(http.StatusForbidden, `{"message":"Forbidden"}`)(w, r)
			}
			return refused
		}
		got := f.mine(p, miner.Options{})
		equal(t, c.kind+c.suffix, []any{got[0].Task.ProblemStatement, outcome(got[1]), len(f.warnings)}, []any{"Other", c.want, 1})
		f.fault = nil
		f.mine(p, miner.Options{})
		if !slices.ContainsFunc(f.requests, func(uri string) bool { return strings.Contains(uri, c.suffix) }) {
			t.Errorf("%s%s was not asked again", c.kind, c.suffix)
		}
	}
}

func TestAPrivateImageComesFromItsSignedAddress(t *testing.T) {
	f := newForge(t, "graphql")
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
	defer other.Close()
	p := oneFix(t, f)
	place := f.URL + "/user-attachments/assets/"
	f.issues["acme/lib#7"] = newIssue("2026-03-01", "Ugly", "![]("+place+"ab-12) ![]("+place+"cd-34)")
	api := f.Config.Handler
	f.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.RequestURI() == "/storage/user/1/9-ab-12.png?jwt=a&v=1" && r.Header.Get("Authorization") == "":
			_, _ = io.WriteString(w, png)
		case strings.HasPrefix(r.URL.Path, "/user-attachments/"):
			http.NotFound(w, r)
		case strings.HasSuffix(r.URL.Path, "/issues/7") && strings.Contains(r.Header.Get("Accept"), "full+json"):
			const images = `<img src="%s/storage/user/1/8-cd-34.png?jwt=b"><img src="%s/storage/user/1/9-ab-12.png?jwt=a&amp;v=1">`
			f.reply(w, r, obj{"body_html": fmt.Sprintf(images, other.URL, f.URL)})
		default:
			api.ServeHTTP(w, r)
		}
	})
	got := f.mine(p, miner.Options{})[0]
	equal(t, "the task", []any{got.Images, got.Task.Flags}, []any{[][]byte{[]byte(png)}, []string{task.FlagImageMissing}})
}
