package python

import (
	"regexp"
	"strings"
)

// definition is a Python module, class or function.
type definition struct {
	// name is dotted, and empty for the module.
	name string
	// start and end bound its docstring. Without one, both are where one would go.
	start, end int
	// separator goes between a new docstring and the first statement.
	separator string
}

func (d definition) docstring(source string) string { return source[d.start:d.end] }

var (
	definitionStart = regexp.MustCompile(`^(?:async\s+def|def|class)\s+([\pL_][\pL\d_]*)`)
	stringStart     = regexp.MustCompile(`^[rRuU]?["']`)
)

// readDefinitions scans Python's statements. It does not check them, so it gives something for any text.
func readDefinitions(source string) []definition {
	type scope struct {
		indent int
		name   string
	}
	first := skipBlank(source, len(source)-len(strings.TrimPrefix(source, "\ufeff")))
	definitions := []definition{definitionAt(source, "", first)}
	var open []scope
	for at := first; at < len(source); at = skipBlank(source, skipTo(source, at, '\n')) {
		indent := at - lineStart(source, at)
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		match := definitionStart.FindStringSubmatch(source[at:])
		if match == nil {
			continue
		}
		name := match[1]
		if len(open) > 0 {
			name = open[len(open)-1].name + "." + name
		}
		open = append(open, scope{indent, name})
		colon := skipTo(source, at, ':')
		if colon < len(source) && source[colon] == ':' {
			definitions = append(definitions, definitionAt(source, name, skipBlank(source, colon+1)))
		}
	}
	return definitions
}

// definitionAt describes the definition whose body starts there.
func definitionAt(source, name string, body int) definition {
	d := definition{name: name, start: body, end: body, separator: "; "}
	if indent := source[lineStart(source, body):body]; strings.Trim(indent, " \t\ufeff") == "" {
		d.separator = "\n" + strings.TrimPrefix(indent, "\ufeff")
	}
	if opening := stringStart.FindString(source[body:]); opening != "" {
		d.end = skipString(source, body+len(opening)-1)
	}
	return d
}

func lineStart(source string, at int) int { return strings.LastIndexByte(source[:at], '\n') + 1 }

// skipBlank passes over white space and comments.
func skipBlank(source string, at int) int {
	for at < len(source) {
		switch source[at] {
		case '#':
			at = lineEnd(source, at)
		case ' ', '\t', '\r', '\n', '\f':
			at++
		default:
			return at
		}
	}
	return at
}

func lineEnd(source string, at int) int {
	if n := strings.IndexByte(source[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(source)
}

// skipTo returns the place of a character outside brackets, strings and comments, or else the statement's end.
func skipTo(source string, at int, wanted byte) int {
	depth := 0
	for at < len(source) {
		c := source[at]
		switch {
		case depth <= 0 && (c == wanted || c == '\n'):
			return at
		case c == '#':
			at = lineEnd(source, at)
			continue
		case c == '"' || c == '\'':
			at = skipString(source, at)
			continue
		case c == '\\':
			at++
		case strings.IndexByte("([{", c) >= 0:
			depth++
		case strings.IndexByte(")]}", c) >= 0:
			depth--
		}
		at++
	}
	return len(source)
}

// skipString returns the place after the string whose first quote is at that place.
func skipString(source string, at int) int {
	quote := source[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[at:], triple) {
		quote = triple
	}
	for at += len(quote); at < len(source); at++ {
		switch {
		case source[at] == '\\':
			at++
		case strings.HasPrefix(source[at:], quote):
			return at + len(quote)
		case source[at] == '\n' && len(quote) == 1:
			return at
		}
	}
	return len(source)
}
