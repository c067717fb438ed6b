package fairness

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

func (e *examination) isStated(name string) bool {
	return e.stated[name] || len(name) > 5 && regexp.MustCompile(`(?i)(?:^|[^a-z\d_])[-_]*`+regexp.QuoteMeta(strings.TrimLeft(name, "-_"))+`s?\b`).MatchString(e.task.ProblemStatement)
}

// isKey reports whether a text of the line names an option. Any other is a value, and so a part of the answer.
func isKey(l line, text string) bool {
	quoted := `["']` + regexp.QuoteMeta(text) + `["']`
	return strings.HasPrefix(text, "--") || regexp.MustCompile(`[\w)\]]\[`+quoted+`\]|(?i:get|pop|env|option|argument|flag|header|default|attr|lookup)\w*\((?:\w+,\s*)?`+quoted+
		`|(?:^|[{,(\[])\s*`+quoted+`\s*(?::|=>)|`+quoted+`\s+(?:not )?in\s+\w`).MatchString(l.bare)
}

// names finds what the tests use, and that only the fix has.
func (e *examination) names() {
	tests, own := e.tests.added(), e.tests.defined
	found := slices.Clone(e.fix.defined)
	for _, file := range e.fix.files {
		if stem := strings.TrimSuffix(path.Base(file.NewName), path.Ext(file.NewName)); file.IsNew && isSource(file.NewName) && !keyword.MatchString(stem) {
			found = append(found, definition{name: stem, isText: true, signature: file.NewName + ": a new module", use: regexp.MustCompile(`\b(?:import|from|require|use)\b.*\b` + regexp.QuoteMeta(stem) + `\b`)})
		}
	}
	for _, l := range e.fix.added() {
		for _, text := range l.texts {
			if option.MatchString(text) {
				d := definition{name: text, isText: true, use: regexp.MustCompile(`["'\s.]` + regexp.QuoteMeta(text) + `["'=]`)}
				if isKey(l, text) {
					d.signature = l.file + `: the option or key "` + text + `"`
				}
				found = append(found, d)
			}
		}
	}
	for _, d := range found {
		inText := d.isText
		if len(d.name) < 3 || e.isStated(d.name) || e.oldWords[d.name] || inText && strings.Contains(e.old, d.name) ||
			slices.ContainsFunc(own, func(other definition) bool { return other.name == d.name }) {
			continue
		}
		if i := slices.IndexFunc(tests, func(l line) bool { return d.use.MatchString(l.code) || inText && d.use.MatchString(l.bare) }); i >= 0 && d.signature == "" {
			if !slices.ContainsFunc(found, func(other definition) bool { return other.name == d.name && other.signature != "" }) {
				e.suspect(task.FlagUnstatedText, tests[i], d.name, "the test uses a value that only the fix has").word = d.name
			}
		} else if i >= 0 {
			s := e.suspect(task.FlagUnstatedName, tests[i], d.name, "the fix brings this name, and the statement lacks it")
			s.word = d.name
			s.signatures = append(s.signatures, d.signature)
			for _, field := range found {
				if field.owner == d.name && !field.isFunction && field.name != d.name && words(e.tests.new())[field.name] {
					s.signatures = append(s.signatures, field.signature)
				}
			}
			if isPrivate := d.name[0] == '_' || tests[i].syntax().CapitalsExport && d.name[0] >= 'a'; isPrivate && !inText {
				e.suspect(task.FlagTestsInternals, tests[i], d.name, "the test uses a private name of the fix").word = d.name
			}
		}
	}
}
