// Package statement makes the text that an agent is given for a task. It cleans what people
// wrote in issues and pull requests, removes the clues that lead to the fix, and puts the result
// into the prompt.
//
// Cleaning removes text and never rewrites it, so code, tracebacks and any human language come
// through as they were. That is why it works on lines, and renders no Markdown.
package statement

import (
	"regexp"
	"slices"
	"strings"
)

// Template holds the lines of a repository's issue and pull request templates.
type Template map[string]bool

// Add takes in the text of a template.
func (t Template) Add(markdown string) {
	for _, l := range split(markdown) {
		if key := lineKey(l.text); !l.code && key != "" {
			t[key] = true
		}
	}
}

// lineKey is the form in which lines are compared with the template.
func lineKey(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

var (
	atxHeading  = regexp.MustCompile(`^ {0,3}(#{1,6}) +\S`)
	boldHeading = regexp.MustCompile(`^(?:\*\*[^*]+\*\*|__[^_]+__):?\s*$`)
	checkbox    = regexp.MustCompile(`^(\s*(?:[-*+]|\d+[.)]) +)\[ ?[xX✓ ]? ?\](?: +|$)`)
	// demands matches a heading whose checklist is the request itself, and so is kept.
	demands = regexp.MustCompile(`(?i)acceptance|definition of done|expected`)
	filler  = regexp.MustCompile(`(?i)^\s*(?:_no response_|\W*generated (?:with|by) \[.*|(?:co-authored|signed-off)-by: .*)\s*$`)
	// unsaid is a line that gives a section no content.
	unsaid = regexp.MustCompile(`(?i)^\s*(?:[-*_=]*|n/?a\.?)\s*$`)
)

// Clean returns Markdown without comments, checklists, what is left of the
// template, and the clues.
func Clean(markdown string, template Template, clues Clues) string {
	var kept []line
	var heading string
	boxIndent := -1 // The indent of the checkbox whose item is being left out, if any.
	for _, l := range split(markdown) {
		indent := len(l.text) - len(strings.TrimLeft(l.text, " \t"))
		blank := indent == len(l.text)
		if boxIndent >= 0 && (blank || indent > boxIndent) {
			if blank {
				kept = append(kept, line{})
			}
			continue
		}
		boxIndent = -1
		ok := true
		switch {
		case l.code:
			l.text = clues.FromCode(l.text)
		case checkbox.MatchString(l.text) && (!demands.MatchString(heading) || template[lineKey(l.text)]):
			boxIndent = indent
			ok = false
		case level(l, template) > 0:
			heading = l.text
			l.text, ok = clues.FromLine(l.text)
		case filler.MatchString(l.text), template[lineKey(l.text)] && !isMarkup(l.text):
			ok = false
		default:
			l.text, ok = clues.FromLine(checkbox.ReplaceAllString(l.text, "$1"))
		}
		if ok {
			kept = append(kept, l)
		}
	}
	return join(withoutEmptySections(withoutEmptyFences(kept), template))
}

// isMarkup reports whether the lines around depend on this one, as on a table's
// head or an HTML tag.
func isMarkup(text string) bool {
	return strings.IndexAny(strings.TrimSpace(text), "|<") == 0
}

// level returns the depth of a heading, or zero for any other line. A template's label counts as the deepest.
func level(l line, template Template) int {
	const lowest = 7
	if l.code {
		return 0
	}
	if marks := atxHeading.FindStringSubmatch(l.text); marks != nil {
		return len(marks[1])
	}
	key := lineKey(l.text)
	isLabel := strings.HasSuffix(key, ":") && strings.IndexAny(key, "-*+") != 0 && len(key) < 40
	if template[key] && (isLabel || boldHeading.MatchString(l.text)) {
		return lowest
	}
	return 0
}

func withoutEmptyFences(lines []line) []line {
	var kept []line
	opened := -1
	for _, l := range lines {
		kept = append(kept, l)
		if l.fence && opened < 0 {
			opened = len(kept) - 1
		} else if l.fence {
			inside := kept[opened+1 : len(kept)-1]
			if !slices.ContainsFunc(inside, func(l line) bool { return strings.TrimSpace(l.text) != "" }) {
				kept = kept[:opened]
			}
			opened = -1
		}
	}
	return kept
}

// withoutEmptySections goes from the end, so that a heading over empty sections
// is empty too. An unfenced "# comment" has code right above it, and stays.
func withoutEmptySections(lines []line, template Template) []line {
	var reversed []line
	for i, l := range slices.Backward(lines) {
		next := len(reversed) - 1
		depth := level(l, template)
		for depth > 0 && next >= 0 && !reversed[next].code && unsaid.MatchString(reversed[next].text) {
			next--
		}
		apart := i == 0 || depth > 1 || strings.TrimSpace(lines[i-1].text) == ""
		endsSection := func(l line) bool { return level(l, template) > 0 && level(l, template) <= depth }
		if depth > 0 && apart && (next < 0 || endsSection(reversed[next])) {
			reversed = append(reversed[:next+1], line{})
		} else {
			reversed = append(reversed, l)
		}
	}
	slices.Reverse(reversed)
	return reversed
}

// join leaves one blank line between paragraphs.
func join(lines []line) string {
	var text strings.Builder
	pending := false
	for _, l := range lines {
		if !l.code && strings.TrimSpace(l.text) == "" {
			pending = text.Len() > 0
			continue
		}
		if pending {
			text.WriteString("\n")
		}
		pending = false
		text.WriteString(l.text + "\n")
	}
	return strings.TrimRight(text.String(), " \t\n")
}
