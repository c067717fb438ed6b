// Package fairness finds, with no model and no test run, the signs that a right
// solution to a task could fail, or that its statement gives the answer away. Its
// rules read the two patches and the statement, in any language, and ask the base only
// whether it has a word. They give evidence for a person, and no proof.
package fairness

import (
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// Base returns those of the texts that the task's base has. With whole, a text is a word.
type Base func(texts []string, whole bool) ([]string, error)

// examination is one task under the rules.
type examination struct {
	task       task.Task
	fix, tests change
	// stated are the statement's words, and said is its squeezed text.
	stated map[string]bool
	said   string
	// old is what the patches show of the base.
	old      string
	oldWords map[string]bool
	suspects []suspect
}

// suspect is evidence that holds unless the base has its word, or its text.
type suspect struct {
	task.Evidence
	word, phrase string
	signatures   []string
}

// ownFlags are those that the rules decide.
var ownFlags = []string{task.FlagUnstatedName, task.FlagUnstatedText, task.FlagTestsInternals, task.FlagMixedChange, task.FlagStatementLeaksFix, task.FlagThinStatement}

// Examine returns the task with these flags, their evidence, its interface and its
// subsets set anew. Without a base, it goes by what the patches show of that.
func Examine(t task.Task, base Base) (task.Task, error) {
	e := &examination{task: t, fix: read(t.Patch, isSource), tests: read(t.TestPatch, func(string) bool { return true })}
	e.stated, e.said, e.old = words(t.ProblemStatement), " "+squeeze(t.ProblemStatement)+" ", e.fix.old()+e.tests.old()
	e.oldWords, e.fix.defined, e.tests.defined = words(e.old), definitions(e.fix), definitions(e.tests)
	for _, rule := range []func(){e.names, e.texts, e.errorTypes, e.fragments, e.internals, e.extras, e.leak, e.thin} {
		rule()
	}
	if err := e.askBase(base); err != nil {
		return t, err
	}
	t.Unflag(ownFlags...)
	evidence := t.ReadEvidence()
	var signatures []string
	for _, s := range e.suspects {
		signatures = append(signatures, s.signatures...)
		if len(slices.DeleteFunc(slices.Clone(evidence), func(old task.Evidence) bool { return old.Flag != s.Flag })) < maxEvidence {
			evidence = append(evidence, s.Evidence)
		}
	}
	t.Interface = strings.Join(slices.Compact(slices.Sorted(slices.Values(signatures))), "\n")
	t.SetEvidence(evidence)
	t.SetSubset(task.SubsetLite, e.isLite())
	t.SetSubset(task.SubsetFair, IsFair(t, false))
	return t, nil
}

// maxEvidence is how much is kept for one flag.
const maxEvidence = 10

func (e *examination) suspect(flag string, at line, name, why string) *suspect {
	s := suspect{Evidence: task.Evidence{Flag: flag, File: at.file, Line: at.number, Name: name, Text: clip(at.text), Why: why}}
	i := slices.IndexFunc(e.suspects, func(old suspect) bool { return old.Flag == flag && old.Name == name && name != "" })
	if i < 0 {
		i = len(e.suspects)
		e.suspects = append(e.suspects, s)
	}
	return &e.suspects[i]
}

func clip(text string) string {
	const most = 200
	runes := []rune(strings.TrimSpace(text))
	return string(runes[:min(len(runes), most)])
}

func (e *examination) askBase(base Base) error {
	for _, whole := range []bool{true, false} {
		needle := func(s suspect) string { return map[bool]string{true: s.word, false: s.phrase}[whole] }
		var asked []string
		for _, s := range e.suspects {
			if needle(s) != "" {
				asked = append(asked, needle(s))
			}
		}
		if base == nil || len(asked) == 0 {
			continue
		}
		had, err := base(asked, whole)
		if err != nil {
			return err
		}
		e.suspects = slices.DeleteFunc(e.suspects, func(s suspect) bool { return slices.Contains(had, needle(s)) })
	}
	return nil
}
