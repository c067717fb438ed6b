package export

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// inOrder ends tasks with an error at one that is out of place, or that would make
// a file that other readers reject.
func inOrder(tasks iter.Seq2[task.Task, error]) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		seen := map[string]bool{}
		last := task.Task{}
		for t, err := range tasks {
			if err == nil {
				err = checkRow(t)
			}
			if err == nil && (t.InstanceID == "" || seen[t.InstanceID]) {
				err = fmt.Errorf("exporting the task of commit %.12s: its id %q is empty or used twice", t.FixCommit, t.InstanceID)
			} else if err == nil && t.LandedAt < last.LandedAt {
				err = fmt.Errorf("exporting task %q: it landed before %q, and comes after it; sort the tasks", t.InstanceID, last.InstanceID)
			}
			if seen[t.InstanceID], last = true, t; !yield(t, err) || err != nil {
				return
			}
		}
	}
}

func checkRow(t task.Task) error {
	for column, text := range dataset.Texts(t) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("exporting task %q: its %s is not valid UTF-8", t.InstanceID, column.Name)
		}
	}
	_, err := dataset.Month(t)
	return err
}

// prepareDropped returns a copy of dropped as the manifest holds it.
func prepareDropped(dropped []task.Dropped) []task.Dropped {
	prepared := make([]task.Dropped, len(dropped))
	for i, d := range dropped {
		d.Subject, d.Detail = firstLine(d.Subject), firstLine(withoutHostDetails(d))
		prepared[i] = d
	}
	slices.SortFunc(prepared, func(a, b task.Dropped) int {
		return cmp.Or(cmp.Compare(a.LandedAt, b.LandedAt), cmp.Compare(a.InstanceID, b.InstanceID),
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
