package fairness

import (
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/task"
)

var (
	private = regexp.MustCompile(`(\w*)\.(_[a-z]\w+)|\bimport\b.*\b()(_[a-z]\w+)`)
	mocking = regexp.MustCompile(`\b(?:patch|patch\.object|monkeypatch\.setattr|spyOn|sinon\.(?:stub|spy)|mock\.method)\(`)
)

// internals finds tests that depend on how the fix is written.
func (e *examination) internals() {
	inFix, inOldTests := words(e.fix.new()), words(e.tests.old())
	for _, l := range e.tests.added() {
		for _, match := range private.FindAllStringSubmatch(l.code, -1) {
			if name := match[2] + match[4]; match[1] != "self" && match[1] != "this" && inFix[name] && !e.isStated(name) && !inOldTests[name] {
				e.suspect(task.FlagTestsInternals, l, name, "the test reaches for a private name that the fix works with")
			}
		}
		if !mocking.MatchString(l.code) || len(l.texts) == 0 {
			continue
		}
		if name := l.texts[0][strings.LastIndex(l.texts[0], ".")+1:]; inFix[name] && !e.isStated(name) {
			e.suspect(task.FlagTestsInternals, l, name, "the test mocks something that the fix calls")
		}
	}
}
