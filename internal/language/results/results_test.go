package results

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testutil"
	lt "github.com/fixmine/fixmine/internal/testutil/languagetest"
)

func spell(cases []Case, err error) string {
	var words []string
	for _, c := range cases {
		words = append(words, strings.TrimLeft(fmt.Sprintf("%s.%s=%c", c.Class, c.Name, " psf"[c.Outcome]), "."))
	}
	if err != nil {
		words = append(words, "cut")
	}
	return strings.Join(words, ", ")
}

func TestJUnit(t *testing.T) {
	for text, want := range map[string]string{
		`<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite name="S"><testcase name="a"/>` +
			`<testcase classname="C" name="b"><skipped/></testcase></testsuite></testsuites>`: "S.a=p, C.b=s",
		"\ufeff<testsuite><testcase name='a'><system-out>\x1b[0m &#27; <![CDATA[<failure/>]]></system-out></testcase>" +
			"<testcase name='b'><flakyFailure/></testcase></testsuite>": "a=p, b=f",
		`<testsuite><testcase name="a" status="notrun"/><testcase name="b"><error/><skipped/></testcase></testsuite>`: "a=s, b=f",
		`<testsuite><testcase name="a"/><testcase name="b"><system-out>`:                                              "a=p, cut",
		strings.Repeat("<testsuite>", 1000):                                                                           "cut",
	} {
		if got := spell(JUnit(strings.NewReader(text), 100)); got != want {
			t.Errorf("%.200q: got %q, want %q", text, got, want)
		}
	}
}

func TestTAP(t *testing.T) {
	for text, want := range map[string]string{
		"TAP version 14\r\n1..4\r\nok 1 - a \\# b\r\nnot ok 2 c\nok 3 # SKIP why\nnot ok 4 - d # TODO\n": "a # b=p, c=f, 3=s, d=s",
		"# Subtest: a\n    ok 1 - x\n    not ok 2 - y\n    1..2\nnot ok 1 - a # time=3ms\n1..1\n":        "a > x=p, a > y=f, a=f",
		"not ok 1 - a\n  ---\n  output: |\n    ok 2 - forged\n  ...\nok 7 - printed\nokay\n1..1":         "a=f",
		"1..1\nok 1 - a\n1..1\nok 1 - b\n":                                  "a=p, b=p",
		"ok 1 - a\n1..1\nok 1 - b\n1..1\n":                                  "a=p, b=p",
		"1..2\nok 1 - a\\\nnot ok 2 - b\n":                                  `a\=p, b=f`,
		"1..2\nok 1 - a\n":                                                  "a=p, cut",
		"ok 1 - a\nBail out!\n1..1\n":                                       "a=p, cut",
		"1..1\n" + strings.Repeat("x", 10<<20) + "ok 1 - b\nnot ok 1 - a\n": "a=f",
	} {
		if got := spell(TAP(strings.NewReader(text), 100)); got != want {
			t.Errorf("%.200q: got %q, want %q", text, got, want)
		}
	}
}

func TestACutReportNeverPassesAFailure(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		var name strings.Builder
		_ = xml.EscapeText(&name, []byte(rapid.String().Draw(t, "name")))
		report := fmt.Sprintf(`<testsuite><testcase name="%s"><system-out>%[1]s</system-out><failure/></testcase></testsuite>`,
			name.String())
		cut := rapid.IntRange(1, len(report)).Draw(t, "cut")
		got := spell(JUnit(strings.NewReader(report[:cut]), 100))
		if !strings.HasSuffix(got, "=f, cut") && got != "cut" && (cut < len(report) || !strings.HasSuffix(got, "=f")) {
			t.Fatalf("%q gives %q", report[:cut], got)
		}
	})
}

func TestCollectingHandsOnEachReport(t *testing.T) {
	found := map[string]string{}
	command := Collecting(language.Script("make check"), "-name '*.xml'", func(name string, r io.Reader) error {
		text, err := io.ReadAll(r)
		found[name] = string(text)
		return err
	})
	lt.Contains(t, command.Argv[2], `find . -type f \( -name '*.xml' \) -exec rm -f {} +; "$@"; code=$?`)
	lt.Equal(t, command.Argv[3:], []string{"sh", "sh", "-ec", "make check"})
	archive := lt.Tar(t, "-- a.xml --\none\n-- b.xml --\ntwo\n")
	lt.Equal(t, command.Output(strings.NewReader(archive)), nil)
	lt.Equal(t, found, map[string]string{"a.xml": "one\n", "b.xml": "two\n"})
	lt.Contains(t, command.Output(strings.NewReader(archive[:100])), "unexpected EOF")
}

func TestOnlyALimitIsFatal(t *testing.T) {
	_, err := TAP(strings.NewReader("1..2\nok 1\n"), 1)
	lt.Equal(t, Fatal(err), nil)
	_, err = TAP(strings.NewReader("        ok 1\n"), 1)
	lt.Contains(t, Fatal(err), "nested more than 1 deep")
}
