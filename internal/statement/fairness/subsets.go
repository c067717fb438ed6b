package fairness

import (
	"regexp"
	"slices"

	"github.com/fixmine/fixmine/task"
)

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
