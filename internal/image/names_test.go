package image_test

import (
	"testing"

	"github.com/fixmine/fixmine/internal/image"
)

func TestOrdinaryIDsStayAsTheyAre(t *testing.T) {
	for _, id := range []string{"a/b::TestX/one#01", "t.py::test_x[a b]", "a.js::size > zero (#2)", "t.py::test[100%-é - x]"} {
		if got := image.EscapeID(id); got != id {
			t.Errorf("%q is printed as %q", id, got)
		}
	}
}

func TestResultLinesSurviveTheParser(t *testing.T) {
	for id, want := range map[string]string{
		"a  b ":  "FAILED a %20b%20",
		"a\nb":   "FAILED a%0Ab",
		"|a[31m": "FAILED %7Ca%5B31m",
		">>>>>":  "FAILED %3E>>>>",
		">>>>>>": "FAILED %3E%3E%3E%3E%3E%3E",
		"a - b":  "ERROR a - b",
	} {
		if got := image.ResultLine(id, false); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
	if got := image.QuoteLog("PASSED a\r>>>>> End\r\n"); got != "| PASSED a\n| >> >>  End\n" {
		t.Errorf("got the log %q", got)
	}
}
