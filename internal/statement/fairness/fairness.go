// Package fairness finds, with no model and no test run, the signs that a right
// solution to a task could fail, or that its statement gives the answer away. Its
// rules read the two patches and the statement, in any language, and ask the base only
// whether it has a word. They give evidence for a person, and no proof.
package fairness

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// Base returns those of the texts that occur in the task's base. With whole, a text must stand as a word.
type Base func(texts []string, whole bool) ([]string, error)

// examination is one task under the rules.
type examination struct {
	task       task.Task
	fix, tests change
	// stated holds the statement's identifiers, and said is the statement after [squeeze].
	stated map[string]bool
	said   string
	// old is what the patches show of the base.
	old      string
	oldWords map[string]bool
	suspects []suspect
}

// suspect is evidence that holds unless the base has its word or its phrase.
type suspect struct {
	task.Evidence
	word, phrase string
	// signatures go into the task's interface.
	signatures []string
}

// ownFlags are those that the rules decide.
var ownFlags = []string{
	task.FlagUnstatedName, task.FlagUnstatedText, task.FlagTestsInternals,
	task.FlagMixedChange, task.FlagStatementLeaksFix, task.FlagThinStatement,
}

// Examine returns the task with these flags, their evidence, its interface and its
// subsets set anew. Without a base, it goes by what the patches show of that.
func Examine(t task.Task, base Base) (task.Task, error) {
	e := &examination{
		task: t, fix: read(t.Patch, isSource), tests: read(t.TestPatch, func(string) bool { return true }),
		stated: words(t.ProblemStatement), said: " " + squeeze(t.ProblemStatement) + " ",
	}
	e.old = e.fix.old() + e.tests.old()
	e.oldWords = words(e.old)
	e.fix.defined = definitions(e.fix)
	e.tests.defined = definitions(e.tests)
	for _, rule := range []func(){e.names, e.texts, e.errorTypes, e.fragments, e.internals, e.extras, e.leak, e.thin} {
		rule()
	}
	if err := e.askBase(base, true, func(s suspect) string { return s.word }); err != nil {
		return t, err
	}
	if err := e.askBase(base, false, func(s suspect) string { return s.phrase }); err != nil {
		return t, err
	}
	t.Unflag(ownFlags...)
	evidence := t.ReadEvidence()
	var signatures []string
	kept := map[string]int{}
	for _, s := range e.suspects {
		signatures = append(signatures, s.signatures...)
		kept[s.Flag]++
		if kept[s.Flag] <= maxEvidence {
			evidence = append(evidence, s.Evidence)
		}
	}
	slices.Sort(signatures)
	t.Interface = strings.Join(slices.Compact(signatures), "\n")
	t.SetEvidence(evidence)
	t.SetSubset(task.SubsetLite, e.isLite())
	t.SetSubset(task.SubsetFair, IsFair(t, false))
	return t, nil
}

// maxEvidence is how much is kept for one flag.
const maxEvidence = 10

// suspect adds evidence, or finds that of the same flag and name, for the caller to complete.
func (e *examination) suspect(flag string, at line, name, why string) *suspect {
	evidence := task.Evidence{Flag: flag, File: at.file, Line: at.number, Name: name, Text: clip(at.text), Why: why}
	i := slices.IndexFunc(e.suspects, func(old suspect) bool { return old.Flag == flag && old.Name == name && name != "" })
	if i < 0 {
		i = len(e.suspects)
		e.suspects = append(e.suspects, suspect{Evidence: evidence})
	}
	return &e.suspects[i]
}

func clip(text string) string {
	const most = 200
	runes := []rune(strings.TrimSpace(text))
	return string(runes[:min(len(runes), most)])
}

// askBase drops the suspects whose needle the base already has.
func (e *examination) askBase(base Base, whole bool, needle func(suspect) string) error {
	var asked []string
	for _, s := range e.suspects {
		if needle(s) != "" {
			asked = append(asked, needle(s))
		}
	}
	if base == nil || len(asked) == 0 {
		return nil
	}
	had, err := base(asked, whole)
	e.suspects = slices.DeleteFunc(e.suspects, func(s suspect) bool { return slices.Contains(had, needle(s)) })
	return err
}

var (
	// pointer is a link, an image, a commit's hash or another issue.
	pointer = regexp.MustCompile(`https?://|!\[[^\]]*\]\(|<img\s|\b[0-9a-f]{40}\b|(?i:commit) [0-9a-f]{7,}\b|\B#\d+\b`)
	// checksMessage is how a test looks at an error's text.
	checksMessage = regexp.MustCompile(`\bmatch=|Raises(?:Message|Regex)|\bstr\(\w*(?:exc|err|e)\w*(?:\.value)?\)|\bEqualError\(|` +
		`\bErrorContains\(|\b[eE]rr\w*\.Error\(\)|toThrow\w*\(["'/]|` +
		`\b(?:e|err|error)\.message\b|\.getMessage\(\)|expectExceptionMessage`)
)

// isLite follows the rules of SWE-bench Lite.
func (e *examination) isLite() bool {
	statement := e.task.ProblemStatement
	files := e.fix.files
	return countWords(statement) > 40 && !pointer.MatchString(statement) &&
		len(files) == 1 && !files[0].IsNew && !files[0].IsDelete && len(files[0].TextFragments) <= 3 &&
		!slices.ContainsFunc(e.tests.added(), func(l line) bool { return checksMessage.MatchString(l.text) })
}

// IsFair reports whether an examined task belongs to the fair subset. passed says
// that a reviewer has accepted its statement.
func IsFair(t task.Task, passed bool) bool {
	// An issue that was edited after work on the fix began may describe the fix, as a commit message does.
	doubtful := isOwnWords(t) || t.Has(task.FlagIssueEdited)
	return (passed || !doubtful) && !slices.ContainsFunc(t.Flags, isUnfair)
}

// isOwnWords reports whether the statement was written with the fix, and so tends to describe it.
func isOwnWords(t task.Task) bool {
	return t.StatementSource == task.SourceCommit || t.StatementSource == task.SourcePullRequest
}

// isUnfair reports whether a flag makes a task unfair. An unstated name does not, since the interface gives it.
func isUnfair(flag string) bool {
	return flag != task.FlagUnstatedName && slices.Contains(ownFlags, flag)
}

// Fitness is greater for a task that makes a better measure: a verified one first, then a fair one, then
// one whose statement is not the fix's own words, then one with fewer doubts, then a fix before other
// changes. A retired or rejected one is last.
func Fitness(t task.Task) int {
	fitness := 0
	for weight, holds := range map[int]bool{
		-1000000: t.Has(task.FlagRetired) || t.Has(task.FlagRejected),
		100000:   t.In(task.SubsetVerified),
		10000:    t.In(task.SubsetFair),
		1000:     !isOwnWords(t),
		1:        t.Kind == task.KindFix,
	} {
		if holds {
			fitness += weight
		}
	}
	for _, flag := range t.Flags {
		if isUnfair(flag) {
			fitness -= 100
		} else if !slices.Contains([]string{task.FlagAICoauthored, task.FlagChangesDependencies, task.FlagDateUnverified}, flag) {
			fitness -= 10
		}
	}
	return fitness
}
