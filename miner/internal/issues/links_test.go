package issues

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

var home = Project{"github.com", "acme/lib"}

// spell writes a weak link with a question mark.
func spell(links []Link) string {
	var words []string
	for _, l := range MergeLinks(links) {
		word := l.Key
		if l.Numbered() && !l.Is(home) {
			word = fmt.Sprintf("%s/%s#%s", l.Host, l.Repo, l.Key)
		}
		if l.Weak {
			word += "?"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestInText(t *testing.T) {
	for text, want := range map[string]string{
		"Fix #1, fix #2":                                          "1 2",
		"Guard it\n\nCloses: #3":                                  "3",
		"Closes #3, #4 and GH-5. See #6":                          "3 4 5",
		"Parse help, closing #7":                                  "7",
		"fix(#8): guard it":                                       "8",
		"**Fixes** issue #9":                                      "9",
		"Fixes other/repo#5":                                      "github.com/other/repo#5",
		"PROJ-12: guard it":                                       "PROJ-12",
		"Guard it\n\nJira: PROJ-12":                               "PROJ-12",
		"Guard it\n\nAs PROJ-12 asks":                             "PROJ-12?",
		"Guard it, see PROJ-12":                                   "",
		"Fixes AB#12, AB#13":                                      "(outside)/#12 (outside)/#13",
		"Guard it\n\nAs AB#12 asks":                               "(outside)/#12?",
		"Guard it\n\nRelated work items: #12, #13":                "(outside)/#12 (outside)/#13",
		"Bug 12 - Guard it":                                       "(outside)/#12",
		"Guard it\n\nSee bug 12":                                  "",
		"Guard it [sc-12]":                                        "SC-12",
		"Fixes https://dev.azure.com/acme/lib/_workitems/edit/12": "(outside)/#12",
		"Guard it (#123)":                                         "",
		"Fix (#123)":                                              "",
		"Refs #1\nFollow-up to #2\nAbout #3":                      "",
		"This does not fix #1":                                    "",
		"Partially fixes #1":                                      "",
		"NewHistory the fix for #1":                               "",
		"Prefix #1":                                               "",
		`Revert "Fix #1"`:                                         "",
		"<!--\nFixes #1\n-->Fixes #2":                             "2",
		"Write `fixes #1`\n```\nfixes #2\n```\n> fixes #3":        "",

		"Resolves https://github.com/acme/lib/issues/4#issuecomment-1.":   "4",
		"Fixes [the crash](https://www.github.com/Acme/lib/issues/4)":     "4",
		"Fixes https://github.com/acme/lib/pull/4":                        "",
		"Fixes https://github.com.evil.example/acme/lib/issues/4":         "github.com.evil.example/acme/lib#4",
		"Fixes https://github.com@evil.example/acme/lib/issues/4":         "evil.example/acme/lib#4",
		"Closes https://gitlab.example.com/a/b/c/-/issues/4":              "gitlab.example.com/a/b/c#4",
		"Fixes https://jira.example.com/browse/PROJ-12":                   "PROJ-12",
		"Guard it\n\nhttps://github.com/acme/lib/issues/4":                "4?",
		"Guard it\n\nSee https://github.com/acme/lib/issues/4":            "",
		"Guard it\n\nWorks around https://github.com/other/repo/issues/4": "",
	} {
		if got := spell(LinksInText(text, home)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestInBranch(t *testing.T) {
	for name, want := range map[string]string{
		"issue-12": "12", "fix/gh-12-crash": "12", "12-crash": "12?", "bugfix/12": "12?", "feature/proj-12-crash": "PROJ-12", "3.14": "", "2026-03-01": "", "main": "",
	} {
		if got := spell(LinksInBranch(name, home)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestInChangelog(t *testing.T) {
	for _, c := range []struct {
		entry ChangelogEntry
		want  string
	}{
		{ChangelogEntry{Path: "CHANGES/12.bugfix.rst", New: true, Added: "Like :issue:`5`."}, "12"},
		{ChangelogEntry{Path: "CHANGES/12.bugfix.rst"}, ""},
		{ChangelogEntry{Path: "news/2026-03-01-10-00-00.gh-issue-12.abc.rst", New: true}, "12"},
		{ChangelogEntry{Path: "news/2026-03-01-guard.md", New: true}, ""},
		{ChangelogEntry{Path: "changes/proj-12.fix.md", New: true}, "PROJ-12"},
		{ChangelogEntry{Path: "CHANGES.md", Added: "- Guard it. {issue}`1` {pr}`2`\n  :issue:`3, 4`"}, "1 3 4"},
		{ChangelogEntry{Path: "CHANGES.md", Added: "- Guard a regression from {pr}`9`. {issue}`1`"}, "1"},
		{ChangelogEntry{Path: "CHANGES.md", Added: "- Guard it (#1, PR #2, [#3](https://github.com/acme/lib/pull/3)); see #4"}, "1"},
		{ChangelogEntry{Path: "CHANGES.md", Added: "- Old, rewrapped. #1\n- New. #2", Removed: "- Old. #1"}, "2"},
		{ChangelogEntry{Path: "CHANGES.md", Added: "#1 #2 #3 #4 #5 #6 #7 #8 #9"}, ""},
	} {
		if got := spell(LinksInChangelog([]ChangelogEntry{c.entry}, home)); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.entry, got, c.want)
		}
	}
}

// A link ends up in a request's path and in a GraphQL query.
func TestEveryLinkIsPlain(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"Fixes ", "https://", "github.com", "/", "..", "a", "/issues/", "#", "12", "0", "PROJ-", `"`, "%22", "%2F", " ", "\n", "GH-", "`", "<!--"})
	testutil.CheckProperty(t, 3000, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 14).Draw(t, "pieces"), "")
		for _, l := range append(LinksInText(text, home), LinksInChangelog([]ChangelogEntry{{Path: text, New: true, Added: text}}, home)...) {
			if l.Key == "" || l.Key[0] == '0' || strings.ContainsAny(l.Repo+l.Key, "\"%# \n") || strings.Contains(l.Repo, "..") {
				t.Fatalf("%q gives %+v", text, l)
			}
		}
	})
}
