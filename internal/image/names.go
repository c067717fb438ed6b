package image

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// mangled matches what SWE-bench would misread in a test's id: a colour code, one of its markers,
// and the "|" with which [QuoteLog] starts a line.
var mangled = regexp.MustCompile(`\[\p{Nd}+m|>>>>>|^\|`)

// EscapeID returns a test's id in a form that SWE-bench's log parser reads back unchanged.
// Characters that the parser would alter, such as a second space in a row, become %XX.
func EscapeID(id string) string {
	id = mangled.ReplaceAllStringFunc(id, func(found string) string { return fmt.Sprintf("%%%02X%s", found[0], found[1:]) })
	if strings.Contains(id, ">>>>>") { // It was a longer run.
		id = strings.ReplaceAll(id, ">", "%3E")
	}
	var printed strings.Builder
	for i, r := range id {
		isSingleSpace := r == ' ' && i > 0 && i < len(id)-1 && id[i-1] != ' '
		if isSingleSpace || !unicode.IsSpace(r) && !unicode.IsControl(r) {
			printed.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&printed, "%%%02X", b)
		}
	}
	return printed.String()
}

// ResultLine is a test's result as SWE-bench's log parser reads it.
func ResultLine(id string, passed bool) string {
	id = EscapeID(id)
	switch {
	case passed:
		return "PASSED " + id
	case strings.Contains(" "+id, " - "): // The parser cuts a FAILED line there.
		return "ERROR " + id
	}
	return "FAILED " + id
}

// QuoteLog rewrites a log so that SWE-bench finds neither a marker nor a test's result in it.
func QuoteLog(log string) string {
	var quoted strings.Builder
	log = strings.NewReplacer("\r\n", "\n", "\r", "\n", ">>>>>", ">> >> ").Replace(log)
	for line := range strings.Lines(log) {
		quoted.WriteString("| " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return quoted.String()
}
