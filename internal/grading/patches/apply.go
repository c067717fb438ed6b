package patches

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// hunk is one change within a file.
type hunk struct {
	// start is the line that its header names, or unknown.
	start int
	// anchor is a line above the change, which Codex gives in place of a number.
	anchor     string
	lines      []line
	miscounted bool
}

// line is marked ' ' as context, '-' as removed or '+' as added.
type line struct {
	mark byte
	text string
}

// side returns the lines before the change for '-', and those after it for '+'.
func (h hunk) side(mark byte) (texts []string) {
	for _, l := range h.lines {
		if l.mark == ' ' || l.mark == mark {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// lacksContext reports whether a hunk ends in a change only because its context was cut
// short, as by `diff -U0`. Git takes each hunk that ends so to be about the end of the file.
func (h hunk) lacksContext() bool {
	const usual = 3
	context := 0
	for _, l := range h.lines {
		if l.mark == ' ' {
			context++
		}
	}
	endsInContext := context > 0 && h.lines[len(h.lines)-1].mark == ' '
	return h.start > 1 && context < usual && !endsInContext
}

func apply(text string, hunks []hunk) (string, error) {
	lines := slices.Collect(strings.Lines(text))
	original := len(lines)
	for i, h := range hunks {
		at, err := h.find(lines, len(lines)-original)
		if err != nil {
			return "", fmt.Errorf("hunk %d: %w", i+1, err)
		}
		end := at + len(h.side('-'))
		lines = slices.Concat(lines[:at], h.replace(lines[at:end]), lines[end:])
	}
	// A line that was the last may have gained one after it.
	for i := range max(len(lines)-1, 0) {
		lines[i] = strings.TrimSuffix(lines[i], "\n") + "\n"
	}
	return strings.Join(lines, ""), nil
}

func withoutEnd(text string) string { return strings.TrimRight(text, "\r\n") }

func sameLine(a, b string) bool { return withoutEnd(a) == withoutEnd(b) }

// find returns the index at which the hunk's old lines stand. shift is how many lines the hunks before it have added.
func (h hunk) find(lines []string, shift int) (int, error) {
	old := h.side('-')
	if len(old) == 0 {
		return h.findGap(lines, shift)
	}
	from := slices.IndexFunc(lines, func(text string) bool {
		return h.anchor != "" && strings.TrimSpace(text) == h.anchor
	})
	var places []int
	for at := max(from, 0); at+len(old) <= len(lines); at++ {
		if slices.EqualFunc(lines[at:at+len(old)], old, sameLine) {
			places = append(places, at)
		}
	}
	stated := h.start - 1 + shift
	switch {
	case len(places) == 0:
		return 0, errors.New("its context or the lines that it removes are not in the file")
	case len(places) == 1, from >= 0:
		return places[0], nil
	case h.start != unknown && slices.Contains(places, stated):
		return stated, nil
	}
	return 0, fmt.Errorf("it fits in %d places, and its header names none of them", len(places))
}

// findGap places a hunk that only adds, which has nothing but its header to go by.
func (h hunk) findGap(lines []string, shift int) (int, error) {
	if len(lines) == 0 {
		return 0, nil
	}
	at := h.start + shift
	if h.start == unknown || at < 0 || at > len(lines) {
		return 0, errors.New("it has no context, and its header names no line of the file")
	}
	return at, nil
}

// replace returns what takes the place of the lines that the hunk has matched. Where the
// patch's line ends are not the file's, the added lines get the file's.
func (h hunk) replace(matched []string) (lines []string) {
	ending := ""
	if len(matched) > 0 && strings.HasSuffix(matched[0], "\n") && matched[0] != h.side('-')[0] {
		ending = matched[0][len(withoutEnd(matched[0])):]
	}
	for _, l := range h.lines {
		switch {
		case l.mark == ' ':
			lines = append(lines, matched[0])
		case l.mark == '+' && ending != "" && strings.HasSuffix(l.text, "\n"):
			lines = append(lines, withoutEnd(l.text)+ending)
		case l.mark == '+':
			lines = append(lines, l.text)
		}
		if l.mark != '+' {
			matched = matched[1:]
		}
	}
	return lines
}
