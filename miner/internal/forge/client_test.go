package forge

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/issues"
)

// stub is a forge on which every commit is in pull request 7, and every issue exists, as does every image but /gone.
type stub struct {
	asked []string
	err   error
}

func (s *stub) PullRequests(ctx context.Context, questions []Question, found func(Question, *PullRequest)) error {
	fetch := func(_ context.Context, q Question) (*PullRequest, error) {
		s.asked = append(s.asked, q.ID)
		return &PullRequest{Number: 7, Partial: s.err != nil}, s.err
	}
	return AskEach(ctx, questions, found, fetch, func(err error) error { return err })
}

func (s *stub) Issues(_ context.Context, questions []issues.Question, found func(issues.Question, *issues.Issue)) error {
	for _, q := range questions {
		s.asked = append(s.asked, q.Key)
		found(q, &issues.Issue{URL: "fresh"})
	}
	return nil
}

func (s *stub) Image(_ context.Context, _ issues.Ref, address string) ([]byte, error) {
	s.asked = append(s.asked, address)
	if address == "/gone" {
		return nil, nil
	}
	return []byte("pixels"), nil
}

func (s *stub) kinds() []Kind {
	kind := func(name string) Kind {
		return Kind{
			Name: name, PublicHost: name + ".test", IssuePath: "/" + name + "-issues/",
			Serves: func(host string) bool { return host == name+".test" },
			Token:  func(context.Context, string) string { return "secret" },
			Open:   func(Site) (API, error) { return s, nil },
		}
	}
	return []Kind{kind("hub"), kind("lab")}
}

// open returns a client of the stub, and the warnings that the client gives.
func (s *stub) open(t *testing.T) (*Client, *[]string) {
	t.Helper()
	var warnings []string
	warn := func(text string) { warnings = append(warnings, text) }
	client, err := Open(t.Context(), s.kinds(), Options{Origin: "https://hub.test/Acme/lib", Warn: warn})
	if err != nil {
		t.Fatal(err)
	}
	return client, &warnings
}

func TestWhichForgeIsChosen(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	for _, c := range []struct {
		opts Options
		want string
	}{
		{Options{Origin: "git@lab.test:a/b.git"}, "https://lab.test/a/b/lab-issues/1"},
		{Options{Origin: "https://own.test/a/b", Tracker: "hub"}, "https://own.test/a/b/hub-issues/1"},
		{Options{Origin: "https://own.test/a/b", TrackerURL: "https://hub.test/c/d"}, "https://hub.test/c/d/hub-issues/1"},
		{Options{Origin: "https://own.test/a/b"}, ""},
		{Options{Origin: "https://hub.test/a/b", Tracker: "none"}, ""},
		{Options{Tracker: "jira"}, `there is no tracker "jira"; choose auto, hub, lab or none`},
		{Options{Tracker: "hub"}, "the repository's origin is not on a server"},
		{Options{TrackerURL: "https://own.test/a/b"}, "cannot tell what runs at own.test; add --tracker hub or --tracker lab"},
		{Options{TrackerURL: "https://ann:x@hub.test/a/b"}, "--tracker-url must be the project's address without credentials"},
	} {
		client, err := Open(t.Context(), new(stub).kinds(), c.opts)
		if err != nil {
			if !usage.Is(err) || c.want == "" || !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%+v: got %v, want %q", c.opts, err, c.want)
			}
			continue
		}
		if got := client.IssueURL(issues.Ref{Project: client.Project(), Key: "1"}); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.opts, got, c.want)
		}
	}
}

// The names and the JSON here are those that earlier releases wrote.
func TestStoredAnswersAreUsed(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	root, err := cache.Open()
	if err != nil {
		t.Fatal(err)
	}
	for key, answer := range map[[2]string]string{
		{"pull requests", "abc"}:            `{"Number":3,"Commits":[{"ID":"def"}],"Closes":[{"Host":"h","Repo":"a/b","Key":"1"}]}`,
		{"issues", "hub.test/acme/lib#1"}:   `{"URL":"stored","Title":[{"Text":"Crash"}]}`,
		{"images", "Acme/lib /uploads/one"}: `"c3RvcmVk"`,
	} {
		path := filepath.Join(root.Path("trackers", cache.Key("https://hub.test", "acme/lib")), cache.Key(key[0], key[1])+".json")
		record := `{"Format":2,"Asked":"2026-01-01T00:00:00Z","Token":true,"Answer":` + answer + "}"
		if err := disk.WriteRecord(path, json.RawMessage(record)); err != nil {
			t.Fatal(err)
		}
	}
	api := &stub{}
	client, _ := api.open(t)
	ref := issues.Ref{Project: client.Project(), Key: "1"}
	requests, err := client.PullRequests(t.Context(), []Question{{ID: "abc"}})
	if r := requests["abc"]; err != nil || r.Number != 3 || r.Commits[0].ID != "def" || r.Closes[0].Repo != "a/b" {
		t.Errorf("got %+v, %v", r, err)
	}
	// The forge is not asked about a key of Jira's.
	found, err := issues.Sources{client}.Find(t.Context(), []issues.Question{{Ref: ref}, {Ref: issues.Ref{Key: "PROJ-1"}}})
	if err != nil || len(found) != 1 || found[ref].Title[0].Text != "Crash" {
		t.Errorf("got %+v, %v", found, err)
	}
	for address, want := range map[string]string{"/uploads/one": "stored", "/uploads/two": "pixels"} {
		if image, err := client.Image(t.Context(), ref, address); string(image) != want || err != nil {
			t.Errorf("%s: got %q, %v", address, image, err)
		}
	}
	if !slices.Equal(api.asked, []string{"/uploads/two"}) {
		t.Errorf("the forge was asked for %q", api.asked)
	}
}

func TestAMissingImageIsStoredAsNone(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	api := &stub{}
	client, _ := api.open(t)
	for range 2 {
		if image, err := client.Image(t.Context(), issues.Ref{Project: client.Project()}, "/gone"); image != nil || err != nil {
			t.Errorf("got %q, %v", image, err)
		}
	}
	record, known, err := disk.ReadRecord[stored[[]byte]](filepath.Join(client.dir, cache.Key("images", "Acme/lib /gone")+".json"))
	if !known || err != nil || record.Answer != nil || len(api.asked) != 1 {
		t.Errorf("stored %+v, %v, after asking for %q", record, err, api.asked)
	}
}

func TestWhenAnAnswerIsStale(t *testing.T) {
	type answer = stored[issues.Issue]
	now := time.Now()
	hourAgo := now.Add(-time.Hour)
	for name, c := range map[string]struct {
		answer
		asOf            time.Time
		hasToken, stale bool
	}{
		"a whole answer":          {answer: answer{2, hourAgo, true, &issues.Issue{}}, hasToken: true},
		"older than the change":   {answer: answer{2, hourAgo, true, &issues.Issue{}}, asOf: now.Add(-time.Minute), stale: true},
		"a change in the future":  {answer: answer{2, hourAgo, true, &issues.Issue{}}, asOf: now.Add(time.Hour)},
		"there is a token now":    {answer: answer{2, hourAgo, false, &issues.Issue{}}, hasToken: true, stale: true},
		"format 1 with no token":  {answer: answer{1, hourAgo, false, &issues.Issue{}}, stale: true},
		"a partial answer":        {answer: answer{2, hourAgo, true, &issues.Issue{Partial: true}}, stale: true},
		"no such issue, recently": {answer: answer{2, hourAgo, true, nil}},
		"no such issue, long ago": {answer: answer{2, now.Add(-25 * time.Hour), true, nil}, stale: true},
	} {
		if got := c.isStale(c.asOf, c.hasToken); got != c.stale {
			t.Errorf("%s: stale is %v", name, got)
		}
	}
}

func TestAFailureStopsTheAskingAndARefusalDoesNot(t *testing.T) {
	cause := errors.New("bad token secret")
	for failure, want := range map[error]string{cause: "a", Denied(cause): "a b a b"} {
		t.Setenv("FIXMINE_CACHE", t.TempDir())
		api := &stub{err: failure}
		client, warnings := api.open(t)
		for range 2 {
			if _, err := client.PullRequests(t.Context(), []Question{{ID: "a"}, {ID: "b"}}); err != nil {
				t.Fatal(err)
			}
		}
		if got := strings.Join(api.asked, " "); got != want || !client.Failed() {
			t.Errorf("%v: the forge was asked for %q, want %q", failure, got, want)
		}
		if len(*warnings) != 1 || !strings.Contains((*warnings)[0], "bad token ***") {
			t.Errorf("%v: warnings are %q", failure, *warnings)
		}
	}
}

func TestChoose(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	requests := []PullRequest{
		{Number: 1, Landed: "open"}, {Number: 2, Merged: day(9), Landed: "a"}, {Number: 3, Merged: day(8)}, {Number: 4, Merged: day(7)},
	}
	for q, want := range map[Question]int{{"a", 3}: 2, {"b", 3}: 3, {"b", 0}: 4, {"open", 1}: 4} {
		if got := Choose(q, slices.Clone(requests)); got.Number != want {
			t.Errorf("%v: got #%d, want #%d", q, got.Number, want)
		}
	}
}
