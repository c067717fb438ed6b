package image

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// mangled matches what SWE-bench's parser would take for a colour, or its grading
// for a marker, and a first character that a line of the log could have.
var mangled = regexp.MustCompile(`\[\p{Nd}+m|>>>>>|^\|`)

// EscapeID is a test's id as SWE-bench's parser can read it back. An id that it would
// change, as by joining two spaces, has the characters in question spelled %XX.
func EscapeID(id string) string {
	id = mangled.ReplaceAllStringFunc(id, func(match string) string { return fmt.Sprintf("%%%02X%s", match[0], match[1:]) })
	if strings.Contains(id, ">>>>>") { // It was a longer run.
		id = strings.ReplaceAll(id, ">", "%3E")
	}
	var printed strings.Builder
	for i, r := range id {
		lone := r == ' ' && i > 0 && i < len(id)-1 && id[i-1] != ' '
		if lone || !unicode.IsSpace(r) && !unicode.IsControl(r) {
			printed.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&printed, "%%%02X", b)
		}
	}
	return printed.String()
}

// ResultLine is a test's result for that parser.
func ResultLine(id string, passed bool) string {
	switch id = EscapeID(id); {
	case passed:
		return "PASSED " + id
	case strings.Contains(" "+id, " - "): // The parser cuts a FAILED line there.
		return "ERROR " + id
	}
	return "FAILED " + id
}

// Quoted is a log in which that harness finds neither a marker nor a listed test.
func QuoteLog(log string) string {
	var quoted strings.Builder
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", ">>>>>", ">> >> ").Replace(log)) {
		quoted.WriteString("| " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return quoted.String()
}
