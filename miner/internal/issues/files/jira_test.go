package files

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestFromWiki(t *testing.T) {
	for wiki, want := range map[string]string{
		"h2. Steps\r\n# Call {{f(*a*)}}\n#* *really* *now*":     "## Steps\n1. Call `f(*a*)`\n   - **really** **now**",
		"See {code:title=A|language=java}\nint a;\n{code} then": "See\n```java\nint a;\n```\nthen",
		"{noformat}```{noformat}":                               "````\n```\n````",
		"[the docs|https://x.example/a_b] by [~someone]":        "[the docs](https://x.example/a_b) by @user",
		"!a b.png|thumbnail! {color:red}bad{color}!":            "![](a%20b.png) bad!",
		"||A||B||\n|1|2|":         "|A|B|\n|---|---|\n|1|2|",
		"Said {quote}a\nb{quote}": "Said \n> a\n> b",
		`2 * 3 * 4, a[0], \{x\}`:  "2 * 3 * 4, a[0], {x}",
	} {
		if got := fromJiraWiki(wiki); got != want {
			t.Errorf("%q:\n got %q\nwant %q", wiki, got, want)
		}
	}
}

func TestCodeIsNeverTouched(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"h1. ", "* ", "*a*", "{{", "}}", "{quote}", "||", "[a|http://b]", "\n", "é", "{color}", "!a.png!",
	})
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOfN(pieces, 0, 10).Draw(t, "pieces"), "") + "x"
		if got := fromJiraWiki(text + "{code}" + text + "{code}" + text); !strings.Contains(got, "\n```\n"+text+"\n```\n") {
			t.Fatalf("%q gives %q", text, got)
		}
	})
}

func TestDocument(t *testing.T) {
	var document jiraNode
	err := json.Unmarshal([]byte(`{"type":"doc","content":[
		{"type":"heading","attrs":{"level":2},"content":[{"type":"text","text":"Steps"}]},
		{"type":"orderedList","content":[{"type":"listItem","content":[
			{"type":"paragraph","content":[{"type":"text","text":"Call "},{"type":"text","text":"f","marks":[{"type":"code"}]}]},
			{"type":"codeBlock","attrs":{"language":"go"},"content":[{"type":"text","text":"f()"}]}]}]},
		{"type":"panel","content":[{"type":"paragraph","content":[{"type":"mention","attrs":{"text":"@Someone"}}]}]}]}`), &document)
	const want = "## Steps\n\n1. Call `f`\n   ```go\n   f()\n   ```\n\n@user"
	if got := document.Markdown(); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
