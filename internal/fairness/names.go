package fairness

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

func (e *examination) isStated(name string) bool {
	return e.stated[name] || len(name) > 5 && strings.Contains(strings.ToLower(e.task.ProblemStatement), strings.ToLower(strings.TrimLeft(name, "-_")))
}

// names finds what the tests use, and that only the fix has.
func (e *examination) names() {
	tests, own := e.tests.added(), definitions(e.tests)
	found := definitions(e.fix)
	for _, file := range e.fix.files {
		if stem := strings.TrimSuffix(path.Base(file.NewName), path.Ext(file.NewName)); file.IsNew && isSource(file.NewName) && !keyword.MatchString(stem) {
			found = append(found, definition{name: stem, signature: file.NewName + ": a new module", use: regexp.MustCompile(`\b(?:import|from|require|use)\b.*\b` + regexp.QuoteMeta(stem) + `\b`)})
		}
	}
	for _, l := range e.fix.added() {
		for _, text := range l.texts {
			if option.MatchString(text) {
				found = append(found, definition{name: text, signature: l.file + `: the option or key "` + text + `"`, use: regexp.MustCompile(`["'\s.]` + regexp.QuoteMeta(text) + `["'=]`)})
			}
		}
	}
	for _, d := range found {
		inText := strings.Contains(d.signature, ": the option") || strings.HasSuffix(d.signature, "module")
		if len(d.name) < 3 || e.isStated(d.name) || e.oldWords[d.name] || inText && strings.Contains(e.old, d.name) ||
			slices.ContainsFunc(own, func(other definition) bool { return other.name == d.name }) {
			continue
		}
		if i := slices.IndexFunc(tests, func(l line) bool { return d.use.MatchString(l.code) || inText && d.use.MatchString(l.bare) }); i >= 0 {
			s := e.suspect(task.FlagUnstatedName, tests[i], d.name, "the fix brings this name, and the statement lacks it")
			s.word, s.signatures = d.name, append(s.signatures, d.signature)
			for _, field := range found {
				if field.owner == d.name && !field.isFunction && field.name != d.name && words(e.tests.new())[field.name] {
					s.signatures = append(s.signatures, field.signature)
				}
			}
			if isPrivate := d.name[0] == '_' || strings.HasSuffix(tests[i].file, ".go") && d.name[0] >= 'a'; isPrivate && !inText {
				e.suspect(task.FlagTestsInternals, tests[i], d.name, "the test uses a private name of the fix").word = d.name
			}
		}
	}
}
