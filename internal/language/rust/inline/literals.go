package inline

import (
	"regexp"
	"strings"
)

// What blankLiterals leaves of each byte of a literal, and of a block comment.
const (
	literalByte = '\x01'
	commentByte = '\x02'
	// blanks is all that can stand between two tokens.
	blanks = " \t\r\n\x02"
)

var literalStart = regexp.MustCompile(`//|/\*|\b[bc]?r#*"|"|'(?:\\.[^'\n]*|[^'\\\n])'`)

// blankLiterals keeps each offset, so that brackets can be counted. A line comment
// becomes spaces. A module's own doc comment counts as a literal: it must stay first.
func blankLiterals(text string) string {
	code := []byte(text)
	for from := 0; ; {
		at := literalStart.FindStringIndex(text[from:])
		if at == nil {
			return string(code)
		}
		start := from + at[0]
		opened := from + at[1]
		from = min(len(text), opened+literalLength(text[start:opened], text[opened:]))
		fill := byte(literalByte)
		switch rest := text[start:]; {
		case strings.HasPrefix(rest, "//!"), strings.HasPrefix(rest, "/*!"):
		case strings.HasPrefix(rest, "//"):
			fill = ' '
		case strings.HasPrefix(rest, "/*"):
			fill = commentByte
		}
		for i := start; i < from; i++ {
			code[i] = fill
		}
	}
}

// literalLength is how much of rest belongs to the literal that opener starts.
func literalLength(opener, rest string) int {
	closer := `"` + strings.Repeat("#", strings.Count(opener, "#"))
	depth := 1
	for i := 0; i < len(rest); i++ {
		switch ahead := rest[i:]; {
		case opener[0] == '\'':
			return 0
		case opener == "//":
			line, _, _ := strings.Cut(rest, "\n")
			return len(line)
		case opener == "/*" && strings.HasPrefix(ahead, "/*"):
			depth++
			i++
		case opener == "/*" && strings.HasPrefix(ahead, "*/"):
			depth--
			i++
			if depth == 0 {
				return i + 1
			}
		case opener == `"` && ahead[0] == '\\':
			i++
		case opener != "/*" && strings.HasPrefix(ahead, closer):
			return i + len(closer)
		}
	}
	return len(rest)
}
