package inline

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestLayTests(t *testing.T) {
	const old, fixed = "fn f() { 1 }\n", "fn f() { 2 }\n"
	module := func(body string) string { return "\n/// Tests.\n#[cfg(test)]\nmod tests {\n" + body + "\n}\n" }
	for name, c := range map[string]struct{ source, version, want string }{
		"a changed module": {old + module("a") + old, fixed + module("b") + fixed, old + module("b") + old},
		"a new module":     {old, fixed + module("b"), old + module("b")},
		"a removed module": {old + module("a"), fixed, old},
		"tests alone":      {old + old, old + module("b") + old, old + module("b") + old},
		"a declared module": {
			old,
			"#[cfg(all(test, unix))]\nmod tests;\n" + fixed,
			old + "#[cfg(all(test, unix))]\nmod tests;\n",
		},
		"a bare test": {
			old,
			fixed + "#[tokio::test]\nasync fn t() {}\n",
			old + "#[tokio::test]\nasync fn t() {}\n",
		},
		"code for all but tests": {old, fixed + "#[cfg(not(test))]\nfn g() {}\n#[cfg(any(test, unix))]\nfn h() {}\n", old},
		"a field":                {old, fixed + "struct S {\n    #[cfg(test)]\n    a: u8,\n}\n", old},
		"a new helper inside": {
			"impl S {\n}\n" + old,
			"impl S {\n    #[cfg(test)]\n    fn g() {}\n}\n" + fixed,
			"impl S {\n    #[cfg(test)]\n    fn g() {}\n}\n" + old,
		},
		"a new module inside": {
			"mod m {\n" + old + "}\n",
			"mod m {\n" + fixed + module("b") + "}\n",
			"mod m {\n" + old + module("b") + "}\n",
		},
		"a macro before its use": {
			old + module("a"),
			fixed + "#[cfg(test)]\nmacro_rules! m { () => {} }\n" + module("b"),
			old + "#[cfg(test)]\nmacro_rules! m { () => {} }\n" + module("b"),
		},
		"a macro that writes tests": {old, fixed + "macro_rules! m { () => {\n#[test]\nfn t() {}\n} }\n", old},
		"a last comment":            {old + "// End", fixed + module("b"), old + "// End\n" + module("b")},
		"an attribute in text":      {old, fixed + "const S: &str = r#\"\n#[test]\nfn t() {}\n\"#;\n", old},
	} {
		if got := lay(c.source, c.version); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestNoLiteralMovesTheEndOfATest(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		`"}"`, `"\"{"`, `r#"}"{"#`, `'}'`, `'\''`, `'"'`, `&'a str`, "// }\n", "/* { /* } */ \" */", "{ }", `b"\\"`, "é",
	}), 0, 8)
	testutil.CheckProperty(t, 1000, func(t *rapid.T) {
		code := func(label string) string {
			return "fn " + label + "() { " + strings.Join(pieces.Draw(t, label), " ") + " }\n"
		}
		tests := func(label string) string { return "#[cfg(test)]\nmod tests {\n" + code(label) + "}\n" }
		before := code("old")
		after := code("last")
		laid := tests("laid")
		if got := lay(before+tests("own")+after, code("fixed")+laid+after); got != before+laid+after {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWhichItemsAreTests(t *testing.T) {
	for item, isTest := range map[string]bool{
		"#[cfg(all(\n    not(miri),\n    test,\n))]\nmod t {}":                                                        true,
		`#[cfg(all(any(unix, windows), feature = "a)", test))] mod t {}`:                                              true,
		"#[cfg(any(all(test, unix), all(windows, test)))]\nmod t {}":                                                  true,
		"#[cfg(not(any(not(test), miri)))]\nmod t {}":                                                                 true,
		"#[allow(\n    unused\n)]\n#[cfg(unix)] #[cfg( test )] // Why.\n/* ] */\n#[doc = \"]\"]\npub(crate) mod t {}": true,
		"/** Tests. */\n#[cfg(/* unix, */ test)]\nmod t {}":                                                           true,
		"mod t {\n    //! Tests.\n    #![cfg(test)]\n    fn g() {}\n}":                                                true,
		"#[cfg(test)]\nconst C: u8 = if true { 1 } else { 2 };":                                                       true,
		"#[cfg(test)]\nconst fn g() {}":                                                                               true,
		"#[cfg(test)]\nuse a::{b, c};":                                                                                true,
		"#[cfg(test)]\nproptest::proptest! { fn g() {} }":                                                             true,
		"#[tokio::test(\n    flavor = \"multi_thread\"\n)]\nasync fn g() {}":                                          true,
		"#[rstest]\n#[case(1)]\nfn g(#[case] n: u8) {}":                                                               true,
		"#[test_case(1 => 2 ; \"one\")]\nfn g(n: u8) -> u8 { n }":                                                     true,
		"#[cfg_attr(not(wasm), test)]\nfn g() {}":                                                                     true,
		"#[cfg(not(test))]\nmod t {}":                                                                                 false,
		`#[cfg(any(test, feature = "x"))] mod t {}`:                                                                   false,
		`#[cfg(all(feature = "test", unix))] mod t {}`:                                                                false,
		"#[cfg(not(all(test, unix)))]\nmod t {}":                                                                      false,
		"#[cfg(all(unix, any(test, miri)))]\nmod t {}":                                                                false,
		"#[cfg(test_utils)]\nmod t {}":                                                                                false,
		"#[cfg_attr(test, derive(Debug))]\nstruct S;":                                                                 false,
		"// #[cfg(test)]\nmod t {}":                                                                                   false,
	} {
		want := "fn f() { 1 }\n"
		if isTest {
			want += item + "\n"
		}
		if got := lay("fn f() { 1 }\n", "fn f() { 2 }\n"+item+"\nfn last() {}\n"); got != want {
			t.Errorf("%q gives %q", item, got)
		}
	}
}

// A patch can hold anything, and its tests are laid over all the same.
func TestAnyTextTakesTests(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"{", "}", "(", ")", "[", "]", ";", "\n", " ", `"`, "/*", "*/", "//", "//!", "#", "#[test]", "#[cfg(test)]", "#![cfg(test)]",
		"mod m", "mod m {", "impl S {", "fn f() {}", "use a", "m!", "\ufeff",
	}), 0, 14)
	testutil.CheckProperty(t, 1000, func(t *rapid.T) {
		source := strings.Join(pieces.Draw(t, "source"), "")
		version := strings.Join(pieces.Draw(t, "version"), "")
		lay(source, new(crates).WithoutNewModulesTests(source, new(crates).WithoutTests(version)))
		lay(source, version)
		if got := lay(source, source); got != source {
			t.Fatalf("got %q", got)
		}
	})
}

func lay(source, version string) string { return layTests(parse(source), parse(version)) }
