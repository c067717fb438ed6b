package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// prepareTasks returns a copy of tasks in the dataset's order. It refuses what
// would make a file that other readers reject.
func prepareTasks(tasks []task.Task) ([]task.Task, error) {
	seen := make(map[string]bool, len(tasks))
	for _, t := range tasks {
		if t.InstanceID == "" || seen[t.InstanceID] {
			return nil, fmt.Errorf("exporting the task of commit %.12s: its id %q is empty or used twice", t.FixCommit, t.InstanceID)
		}
		seen[t.InstanceID] = true
		if _, err := dataset.Month(t); err != nil {
			return nil, err
		}
		for column, text := range dataset.Texts(t) {
			if !utf8.ValidString(text) {
				return nil, fmt.Errorf("exporting task %q: its %s is not valid UTF-8", t.InstanceID, column.Name)
			}
		}
	}
	return slices.SortedFunc(slices.Values(tasks), func(a, b task.Task) int {
		return cmp.Or(compareTimes(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID))
	}), nil
}

func compareTimes(a, b string) int {
	// What does not parse comes first.
	first, _ := time.Parse(time.RFC3339, a)
	second, _ := time.Parse(time.RFC3339, b)
	return first.Compare(second)
}

// prepareDropped returns a copy of dropped as the manifest holds it.
func prepareDropped(dropped []task.Dropped) []task.Dropped {
	prepared := make([]task.Dropped, len(dropped))
	for i, d := range dropped {
		d.Subject, d.Detail = firstLine(d.Subject), firstLine(withoutHostDetails(d))
		prepared[i] = d
	}
	slices.SortFunc(prepared, func(a, b task.Dropped) int {
		return cmp.Or(compareTimes(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID),
			cmp.Compare(a.FixCommit, b.FixCommit), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Detail, b.Detail))
	})
	return prepared
}

// maxLineLength is in characters.
const maxLineLength = 300

func firstLine(text string) string {
	line := strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = strings.TrimSpace(line[:end])
	}
	if characters := []rune(line); len(characters) > maxLineLength {
		return string(characters[:maxLineLength-1]) + "…"
	}
	return line
}

var absolutePath = regexp.MustCompile("(^|[\\s'\"`=(]|file://)(/[^\\s'\"`:;,)]+)")

// withoutHostDetails returns the detail of d. That of a retried reason may
// quote a log, so it loses credentials, and paths outside the sandbox's work.
func withoutHostDetails(d task.Dropped) string {
	if !d.Reason.Retried() {
		return d.Detail
	}
	return absolutePath.ReplaceAllStringFunc(git.WithoutCredentials(d.Detail), func(match string) string {
		parts := absolutePath.FindStringSubmatch(match)
		if strings.HasPrefix(parts[2]+"/", "/testbed/") {
			return match
		}
		return parts[1] + "<path>"
	})
}
