// Package prose turns what people write in trackers into a problem statement.
// It removes text and never rewrites it, so code, tracebacks and any language
// come through as they were. That is why it works on lines, and renders no
// Markdown.
package statement

import (
	"regexp"
	"strings"
)

// line is a line of Markdown without its HTML comments.
type line struct {
	text string
	// code marks a line in a fenced block, and fence one that opens or closes it.
	code, fence bool
}

var (
	fenceMark = regexp.MustCompile("^[\\s>]*(?:[-*+] +|\\d+[.)] +)?(`{3,}|~{3,})(.*)$")
	// botBlock is what a review bot adds to a description: a summary of the fix.
	botBlock = regexp.MustCompile(`(?is)<!--[^>]*(?:auto-generated|_start\b|start of )[^>]*-->.*?<!--[^>]*(?:end of |_end\b)[^>]*-->`)
	// verbatim is code that nobody fenced: indented lines, and the frames of a trace.
	verbatim = regexp.MustCompile(`^(?:(?: {4}|\t)\s*(?:[^\s\d*+-]|[*+-]\S|\d+[^\d.)])|#\d+ +(?:0x|/|\S+ ?\(|\{main\})|\s+File "|\s*at \S+ ?\()`)
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n", gap, "")
)

func split(markdown string) (lines []line) {
	rest := botBlock.ReplaceAllString(newlines.Replace(strings.ToValidUTF8(markdown, "\uFFFD")), "")
	var open string
	for rest != "" {
		text, after, _ := strings.Cut(rest, "\n")
		mark := fenceMark.FindStringSubmatch(text)
		switch {
		case open != "":
			closes := mark != nil && strings.HasPrefix(mark[1], open) && strings.TrimSpace(mark[2]) == ""
			if lines = append(lines, line{text: text, code: true, fence: closes}); closes {
				open = ""
			}
		case mark != nil && !strings.Contains(mark[2], "`"):
			open = mark[1]
			lines = append(lines, line{text: text, code: true, fence: true})
		default:
			var commented bool
			if text, after, commented = withoutComments(rest); !commented || strings.TrimSpace(text) != "" {
				lines = append(lines, line{text: text, code: !commented && verbatim.MatchString(text)})
			}
		}
		rest = after
	}
	return lines
}

// withoutComments cuts the first line off text. A comment that starts on it is
// skipped, however many lines it takes.
func withoutComments(text string) (first, rest string, commented bool) {
	var kept strings.Builder
	for {
		first, rest, _ = strings.Cut(text, "\n")
		start := strings.Index(span.ReplaceAllStringFunc(first, func(code string) string { return strings.Repeat(" ", len(code)) }), "<!--")
		if start < 0 {
			return kept.String() + first, rest, commented
		}
		_, after, closed := strings.Cut(text[start+len("<!"):], "-->")
		if !closed && strings.TrimSpace(first[:start]) != "" {
			return kept.String() + first, rest, commented // Only at the start of a line does it hide the rest.
		}
		kept.WriteString(first[:start])
		text = after
		commented = true
	}
}

// Said returns what a text itself says: not its comments, code or quotations.
func Said(markdown string) string {
	var said strings.Builder
	for _, l := range split(markdown) {
		if !l.code && !strings.HasPrefix(strings.TrimSpace(l.text), ">") {
			said.WriteString(span.ReplaceAllString(l.text, "code"))
		}
		said.WriteString("\n")
	}
	return said.String()
}
