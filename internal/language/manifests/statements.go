package manifests

import (
	"regexp"
	"slices"
	"strings"
)

// Statement is a part of settings that are a program, as Gradle's and Vite's are. It reaches from a word that
// names the runner to the end of the brackets that it opens.
type Statement struct {
	Start int
	Text  string
	// head is the text that the pattern has matched.
	head string
}

// Statements finds those that start with the pattern's first group.
func Statements(script string, pattern *regexp.Regexp) []Statement {
	var found []Statement
	end := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(script, -1) {
		start := match[2]
		if start >= end {
			end = statementEnd(script, start)
			found = append(found, Statement{Start: start, Text: script[start:end], head: Squeeze(script[start:match[3]])})
		}
	}
	return found
}

var stringOrComment = regexp.MustCompile(`^(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|(?s:/\*.*?\*/))`)

// statementEnd returns the end of the line or of the enclosing block, or the place after a comma that follows a block.
func statementEnd(script string, at int) int {
	depth := 0
	for ; at < len(script); at++ {
		switch c := script[at]; {
		case c == '"' || c == '\'' || c == '/':
			at += max(len(stringOrComment.FindString(script[at:]))-1, 0)
		case c == '(' || c == '[' || c == '{':
			depth++
		case depth == 0 && (c == '\n' || c == ')' || c == ']' || c == '}'):
			return at
		case depth == 0 && c == ',' && script[at-1] == '}':
			return at + 1
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return len(script)
}

// Texts returns the text of each statement.
func Texts(statements []Statement) []string {
	var texts []string
	for _, statement := range statements {
		texts = append(texts, statement.Text)
	}
	return texts
}

// Swap replaces each statement of script by the next one of version that has the same head, or
// by nothing. It also returns those of version that found no place.
func Swap(script, version string, pattern *regexp.Regexp) (string, []Statement) {
	left := Statements(version, pattern)
	var out strings.Builder
	copied := 0
	for _, own := range Statements(script, pattern) {
		out.WriteString(script[copied:own.Start])
		copied = own.Start + len(own.Text)
		if i := slices.IndexFunc(left, func(other Statement) bool { return other.head == own.head }); i >= 0 {
			out.WriteString(left[i].Text)
			left = slices.Delete(left, i, i+1)
		}
	}
	return out.String() + script[copied:], left
}
