package main

import (
	"strings"
	"testing"
)

func TestARepositorysTextCannotActOnATerminal(t *testing.T) {
	const text = "a\x1b]0;title\a\u009b2J\u202eb\rc"
	var line strings.Builder
	if err := printJSON(&line, text); err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{printable(text), cell(text, 80), word(text), strings.TrimSpace(line.String())} {
		if strings.ContainsFunc(got, isControl) || !strings.Contains(got, "title") {
			t.Errorf("%q", got)
		}
	}
}
