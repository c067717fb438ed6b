package fairness

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/task"
)

// placeholder is where a message takes a value.
var placeholder = regexp.MustCompile(`%(?:\(\w+\))?[-+#\d.]*[a-zA-Z]|\$?\{[^{}]*\}|\\[nt]`)

var skipping = regexp.MustCompile(`(?i)skip|xfail|reason=|\bt\.(?:Errorf?|Fatalf?|Logf?|Run)\(|^\s*(?:it|test|describe)\(`)

// demands are the tests' new lines, but for those whose texts only tell a person something.
func (e *examination) demands() []line {
	return slices.DeleteFunc(e.tests.added(), func(l line) bool { return skipping.MatchString(l.code) })
}

// texts finds the fix's messages that the tests demand: three of their words in a row, or all of a shorter one.
func (e *examination) texts() {
	tests := e.demands()
	old := " " + squeeze(e.old) + " "
	demanded := make([]string, len(tests))
	for i, l := range tests {
		demanded[i] = " " + squeeze(strings.Join(l.texts, " ")) + " "
	}
	for _, l := range e.fix.added() {
		for _, piece := range placeholder.Split(strings.Join(l.texts, "%s"), -1) {
			parts := strings.Fields(piece)
			for from, size := 0, min(3, len(parts)); size >= 2 && from+size <= len(parts); from++ {
				phrase := strings.Join(parts[from:from+size], " ")
				plain := " " + squeeze(phrase) + " "
				i := slices.IndexFunc(demanded, func(text string) bool { return strings.Contains(text, plain) })
				if i >= 0 && len(plain) >= 12 && strings.Count(plain, " ") > 2 && !strings.Contains(e.said, plain) && !strings.Contains(old, plain) {
					for end := from + size; end < len(parts) && strings.Contains(demanded[i], squeeze(phrase+" "+parts[end])); end++ {
						phrase += " " + parts[end]
					}
					e.suspect(task.FlagUnstatedText, tests[i], phrase, "the test demands a message that only the fix has").phrase = phrase
					break
				}
			}
		}
	}
}

var (
	raised    = regexp.MustCompile(`\b(?:raise|throw new)\s+(?:\w+\.)*([A-Z]\w+)`)
	traceLine = regexp.MustCompile(`(?m)^\s+raise .*$`)
	expected  = regexp.MustCompile(`(?i)raises|throw|warns`)
)

// asksFor reports whether the statement wants an error. One that it only shows, as in a traceback, may be the very fault.
func (e *examination) asksFor(name string) bool {
	const wanting = `(?i:should|must|expect|better|instead|rais|throw)`
	return regexp.MustCompile(wanting + `[^\n.]{0,80}\b` + name + `\b|\b` + name + `\b[^\n.]{0,40}` + wanting).MatchString(traceLine.ReplaceAllString(e.task.ProblemStatement, ""))
}

// errorTypes finds the types of error that the fix has chosen, and the tests demand.
func (e *examination) errorTypes() {
	for _, l := range e.fix.added() {
		name := captured(raised, l.code)
		if name == "" || e.asksFor(name) || slices.ContainsFunc(e.fix.lines, func(old line) bool { return old.op == gitdiff.OpDelete && words(old.code)[name] }) {
			continue
		}
		for _, test := range e.tests.added() {
			if expected.MatchString(test.code) && words(test.code)[name] {
				e.suspect(task.FlagUnstatedText, test, name, "the test demands a type of error that the statement does not ask for")
			}
		}
	}
}

// fragments finds the shorter texts that the fix writes into its output, and that the tests expect in theirs.
func (e *examination) fragments() {
	tight := func(text string) string { return strings.ReplaceAll(squeeze(text), " ", "") }
	said := tight(e.said)
	tests := e.demands()
	for _, l := range e.fix.added() {
		for _, piece := range placeholder.Split(strings.Join(l.texts, "%s"), -1) {
			if piece = strings.TrimSpace(piece); len(piece) < 4 || strings.Contains(said, tight(piece)) || strings.Contains(e.old, piece) || heading.MatchString(l.code) {
				continue
			}
			// A text that is equal on both sides is a key or an input. One that is a part of the test's has been put into it.
			i := slices.IndexFunc(tests, func(test line) bool {
				return slices.ContainsFunc(test.texts, func(text string) bool {
					return strings.Contains(text, piece) && (text != piece || !identifier.MatchString(piece[:1]) || strings.Contains(piece, " "))
				})
			})
			if i >= 0 && !slices.ContainsFunc(e.suspects, func(s suspect) bool { return s.File == tests[i].file && s.Line == tests[i].number }) {
				e.suspect(task.FlagUnstatedText, tests[i], piece, "the test expects a text that only the fix writes").phrase = piece
			}
		}
	}
}
