package fairness

import (
	"maps"
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/task"
)

var (
	private    = regexp.MustCompile(`(\w*)\.(_[a-z]\w+)|\bimport\b.*\b()(_[a-z]\w+)`)
	fromModule = regexp.MustCompile(`^\s*from \S+`)
	mocking    = regexp.MustCompile(`\b(?:patch|patch\.object|monkeypatch\.setattr|spyOn|sinon\.(?:stub|spy)|mock\.method)\(`)
)

// internals finds tests that depend on how the fix is written.
func (e *examination) internals() {
	inFix := words(e.fix.new())
	inOldTests := words(e.tests.old())
	around := map[string]bool{}
	for _, l := range e.fix.lines {
		if l.number > 0 && l.op != gitdiff.OpDelete && !heading.MatchString(l.code) && captured(function, l.code) == "" {
			maps.Copy(around, words(l.code))
		}
	}
	for _, l := range e.tests.added() {
		for _, match := range private.FindAllStringSubmatch(fromModule.ReplaceAllString(l.code, ""), -1) {
			if name := match[2] + match[4]; match[1] != "self" && match[1] != "this" && inFix[name] && !e.isStated(name) && !inOldTests[name] {
				e.suspect(task.FlagTestsInternals, l, name, "the test reaches for a private name that the fix works with")
			}
		}
		if !mocking.MatchString(l.code) || len(l.texts) == 0 {
			continue
		}
		if name := l.texts[0][strings.LastIndex(l.texts[0], ".")+1:]; around[name] {
			e.suspect(task.FlagTestsInternals, l, name, "the test mocks something that the fixed code uses, and another fix might not")
		}
	}
}
