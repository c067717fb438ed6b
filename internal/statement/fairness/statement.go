package fairness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// minWords is the least that can describe a problem. Half of that will do where the code is named.
const minWords = 12

var (
	link     = regexp.MustCompile(`https?://\S+`)
	codeName = regexp.MustCompile("`[^`]+`|[a-z][A-Z]|\\w_\\w|\\w\\(\\)")
)

func (e *examination) thin() {
	text := link.ReplaceAllString(e.task.ProblemStatement, "")
	least := minWords
	if codeName.MatchString(text) {
		least /= 2
	}
	if countWords(text) < least {
		e.suspect(task.FlagThinStatement, line{text: e.task.ProblemStatement}, "", fmt.Sprintf("the statement has fewer than %d words", least))
	}
}

// unspaced is a word's worth of a script that puts no spaces between words.
var unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,5}`)

func countWords(text string) int { return len(strings.Fields(unspaced.ReplaceAllString(text, " w "))) }

var heading = regexp.MustCompile(`^\s*(?:import|from|use|package|@)\b`)

// leak finds a statement with half of the fix's new lines, or three of them. Signatures may be stated.
func (e *examination) leak() {
	tight := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "'", `"`)), "") }
	statement := tight(e.task.ProblemStatement)
	old := tight(e.old)
	fresh := slices.DeleteFunc(e.fix.added(), func(l line) bool {
		return len(tight(l.code)) < 12 || strings.Contains(old, tight(l.text)) || heading.MatchString(l.code) || captured(function, l.code) != ""
	})
	quoted := slices.DeleteFunc(slices.Clone(fresh), func(l line) bool { return !strings.Contains(statement, tight(l.text)) })
	if len(quoted) < 3 && 2*len(quoted) < len(fresh) {
		return
	}
	for _, l := range quoted {
		e.suspect(task.FlagStatementLeaksFix, l, "", "the statement has this line of the fix")
	}
}

var (
	wordPart = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)
	filler   = regexp.MustCompile(`^(?:tests?|with|without|and|not|for|the|when|does|from|issue|none|empty|error|new|regression|basic|simple|case)$`)
)

// stems are the first letters of the words in names, which is enough to join "parse" and "parsing".
func stems(text string) (found []string) {
	for _, part := range wordPart.FindAllString(text, -1) {
		if part = strings.ToLower(part); !filler.MatchString(part) {
			found = append(found, part[:min(len(part), 4)])
		}
	}
	return found
}

// extras finds a fix that brings several functions, where the statement asks for some and has no word of others that the tests name.
func (e *examination) extras() {
	stated := stems(e.task.ProblemStatement)
	tested := stems(e.tests.new())
	var unasked []definition
	asked := 0
	ofTests := e.tests.defined
	for _, d := range e.fix.defined {
		own := slices.DeleteFunc(stems(d.name), func(stem string) bool { return slices.Contains(stated, stem) })
		if !d.isFunction || e.oldWords[d.name] || slices.ContainsFunc(ofTests, func(other definition) bool { return other.name == d.name }) {
			continue
		} else if len(own) == 0 {
			asked++
		} else if !slices.ContainsFunc(own, func(stem string) bool { return !slices.Contains(tested, stem) }) {
			unasked = append(unasked, d)
		}
	}
	for _, d := range unasked {
		if asked > 0 {
			e.suspect(task.FlagMixedChange, d.at, d.name, "the fix also brings this, which the tests touch and the statement does not ask for").word = d.name
		}
	}
}
