package commits

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestParse(t *testing.T) {
	for _, tc := range []struct {
		raw, text string
		request   int
		merge     Merge
	}{
		{"Merge pull request #7 from ann/fix/x\n\nKeep order", "Keep order", 7, Merge{Owner: "ann", From: "fix/x"}},
		{"Merge pull request #7 - Keep order", "Keep order", 7, Merge{}},
		{"Merged PR 7: Keep order", "Keep order", 7, Merge{}},
		{"Merged in fix-x (pull request #7)\n\nKeep order", "Keep order", 7, Merge{From: "fix-x"}},
		{"Merge pull request 'Keep order' (#7) from fix-x into main", "Keep order", 7, Merge{From: "fix-x", Into: "main"}},
		{"Merge branch 'x' into 'main'\n\nSee merge request a/b!7", "See merge request a/b!7", 7, Merge{From: "x", Into: "main", Project: "a/b"}},
		{"Merge pull request 'Keep order' (#7) from ann/b:main into main", "Keep order", 7, Merge{From: "main", Into: "main", Fork: true}},
		{"Merge pull request #7 in A/b from ~ANN/b:x to main", "", 7, Merge{From: "x", Into: "main", Fork: true, Project: "a/b"}},
		{"Pull request #7: Keep order\n\nMerge in A/b from x to main\n\nWhy", "Keep order\n\nWhy", 7, Merge{From: "x", Into: "main", Project: "a/b"}},
		{"Merge pull request 7 from x into main", "", 7, Merge{From: "x", Into: "main"}},
		{"Merge remote-tracking branch 'origin/main' into ann/x", "", 0, Merge{From: "main", Into: "ann/x"}},
		{"Merge remote-tracking branch 'fork/x' into x", "", 0, Merge{From: "x", Into: "x", Pull: true}},
		{"Merge branch 'main' of example.com:a/b", "", 0, Merge{From: "main", Pull: true}},
		{"Merge `stable` into `main`.  (#7)", "=", 7, Merge{From: "stable", Into: "main"}},
		{"Merge 1.2.x into main", "=", 0, Merge{From: "1.2.x", Into: "main"}},
		{"Merge dev options with the defaults (#7)", "=", 7, Merge{}},
		{"Keep order (#3) (#7)", "=", 7, Merge{}},
		{"Keep order, as #7 asks", "=", 0, Merge{}},
		{"Keep order (#99999999999999999999)", "=", 0, Merge{}},
	} {
		if tc.text == "=" {
			tc.text = tc.raw
		}
		if m := ParseMessage(tc.raw); m.Text != tc.text || m.PullRequest != tc.request || m.Merge != tc.merge {
			t.Errorf("ParseMessage(%q) = %+v, want %+v", tc.raw, m, tc)
		}
	}
}

func TestStatement(t *testing.T) {
	const code = "Keep order\n\n```\nid: 1a2b3c4d #12\n\n-----\n```"
	const data = "Read ed25519 keys, 12345678 rows, `x #1`, #000 and 550e8400-e29b-41d4; see https://example.com/spec"
	for raw, want := range map[string]string{
		"Keep order (#12)": "Keep order",
		"Keep order (#12)\n\n* keep order\n\nSigned-off-by: A <a@example.com>\n\n* Sort keys\n\n---------\n\nCo-authored-by: B <b@example.com>": "Keep order\n\n* Sort keys",
		"Keep order\r\n\r\nFixes #3, closes ann/lib#4 and ann#5.\r\nRefs: https://example.com/a/b/pull/6":                                       "Keep order",
		"Keep order\n\nCloses #3. It broke in 1a2b3c4d, last week.":                                                                             "Keep order\n\nIt broke, last week.",
		"Keep order (fixes GH-3)\n\nAs [the report](https://example.com/a/b/issues/3) says.":                                                    "Keep order\n\nAs the report says.",
		"Keep order\n\n(cherry picked from commit 1a2b3c4d)\nChange-Id: I12ab":                                                                  "Keep order",
		"[1.x] Merge pull request #7 from ann/fix-x\n\nKeep order":                                                                              "Keep order",
		"Keep order\n\n```\nSigned-off-by: A <a@example.com>":                                                                                   "Keep order\n\n```",
		"Keep order\n\nValueError: no key\nNote: 順序 caf\xe9":                                                                                    "Keep order\n\nValueError: no key\nNote: 順序 caf\uFFFD",
		code: code,
		data: data,
	} {
		if got := Statement([]Message{ParseMessage(raw)}); got != want {
			t.Errorf("%q\n got %q\nwant %q", raw, got, want)
		}
	}
}

func TestKind(t *testing.T) {
	for raw, want := range map[string]string{
		"fix(tree): keep order":                "fix",
		"Don't drop the last row":              "fix",
		"Keep order\n\nFixes #3":               "fix",
		"Merge branch 'bugfix/order'":          "fix",
		"Merge branch 'x'|Fix the order":       "fix",
		"feat!: sort, and fix the docs":        "feature",
		"cli: add a prefix option":             "feature",
		"Rename fixtures (#3)|Fix lint":        "other",
		"refactor: avoid a copy":               "other",
		`Revert "Fix the order of the output"`: "other",
	} {
		var messages []Message
		for part := range strings.SplitSeq(raw, "|") {
			messages = append(messages, ParseMessage(part))
		}
		if got := Kind(messages); got != want {
			t.Errorf("%q is %s, want %s", raw, got, want)
		}
	}
}

func TestAnyBytesGiveValidText(t *testing.T) {
	pieces := rapid.OneOf(rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 4), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{"Merge ", "pull request ", "branch '", " into ", "Revert \"", "reverts ", "#12", "(", ")", "`", "```", "\n", "1a2b3c4d", "é"}))
	testutil.CheckProperty(t, 1000, func(t *rapid.T) {
		m := ParseMessage(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		statement := Statement([]Message{m})
		if text := m.Title() + m.Reverts().Title + Kind([]Message{m}) + statement; !utf8.ValidString(text) || strings.Contains(statement, "\x00") {
			t.Fatalf("got %q", text)
		}
	})
}

func TestStatementKeepsWordsAndNoReference(t *testing.T) {
	forms := rapid.SampledFrom([]string{"#%d", "(#%d)", "ann/lib#%d", "GH-%d", "!%d", "PR %d", "https://example.com/a/b/pull/%d/files", "abc%ddef", "`abc%ddef`"})
	words := rapid.SampledFrom([]string{"parser", "順序", "`f(x)`", "naïve"})
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		var raw string
		var said []string
		for range rapid.IntRange(1, 5).Draw(t, "references") {
			said = append(said, words.Draw(t, "word"))
			raw += said[len(said)-1] + " " + fmt.Sprintf(forms.Draw(t, "form"), rapid.IntRange(1, 99999).Draw(t, "number")) +
				rapid.SampledFrom([]string{" ", "\n"}).Draw(t, "space")
		}
		if got := Statement([]Message{ParseMessage(raw)}); strings.Join(strings.Fields(got), " ") != strings.Join(said, " ") {
			t.Fatalf("%q gave %q", raw, got)
		}
	})
}

func TestAgentTrailer(t *testing.T) {
	for text, want := range map[string]string{
		"Co-Authored-By: Claude <noreply@anthropic.com>":          "Co-Authored-By: Claude",
		"Co-authored-by: copilot-swe-agent[bot] <a@example.com>":  "Co-authored-by: copilot-swe-agent[bot]",
		"Co-authored-by: Claude Example <claude@example.com>":     "",
		"Support the lines that Copilot adds, as Co-authored-by:": "",
	} {
		if got := AgentTrailer([]Message{ParseMessage("Fix it"), ParseMessage("Fix it\n\n" + text)}); got != want {
			t.Errorf("%s: %q", text, got)
		}
	}
}
