package layout

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/seeded"
)

func TestLayTests(t *testing.T) {
	const old, fixed = "fn f() { 1 }\n", "fn f() { 2 }\n"
	module := func(body string) string { return "\n/// Tests.\n#[cfg(test)]\nmod tests {\n" + body + "\n}\n" }
	for name, c := range map[string]struct{ source, version, want string }{
		"a changed module":       {old + module("a") + old, fixed + module("b") + fixed, old + module("b") + old},
		"a new module":           {old, fixed + module("b"), old + module("b")},
		"a removed module":       {old + module("a"), fixed, old},
		"tests alone":            {old + old, old + module("b") + old, old + module("b") + old},
		"a declared module":      {old, "#[cfg(all(test, unix))]\nmod tests;\n" + fixed, old + "#[cfg(all(test, unix))]\nmod tests;\n"},
		"a bare test":            {old, fixed + "#[tokio::test]\nasync fn t() {}\n", old + "#[tokio::test]\nasync fn t() {}\n"},
		"code for all but tests": {old, fixed + "#[cfg(not(test))]\nfn g() {}\n#[cfg(any(test, unix))]\nfn h() {}\n", old},
		"a field":                {old, fixed + "struct S {\n    #[cfg(test)]\n    a: u8,\n}\n", old},
		"a new helper inside":    {"impl S {\n}\n" + old, "impl S {\n    #[cfg(test)]\n    fn g() {}\n}\n" + fixed, "impl S {\n}\n" + old},
		"an attribute in text":   {old, fixed + "const S: &str = r#\"\n#[test]\nfn t() {}\n\"#;\n", old},
	} {
		if got := LayTests(c.source, c.version); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestNoLiteralMovesTheEndOfATest(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		`"}"`, `"\"{"`, `r#"}"{"#`, `'}'`, `'\''`, `'"'`, `&'a str`, "// }\n", "/* { /* } */ \" */", "{ }", `b"\\"`, "é",
	}), 0, 8)
	seeded.Check(t, 1000, func(t *rapid.T) {
		code := func(label string) string {
			return "fn " + label + "() { " + strings.Join(pieces.Draw(t, label), " ") + " }\n"
		}
		tests := func(label string) string { return "#[cfg(test)]\nmod tests {\n" + code(label) + "}\n" }
		before, after, laid := code("old"), code("last"), tests("laid")
		if got := LayTests(before+tests("own")+after, code("fixed")+laid+after); got != before+laid+after {
			t.Fatalf("got %q", got)
		}
	})
}
