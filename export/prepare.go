package export

import (
	"cmp"
	"context"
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

// until ends tasks with the context's error, once it has one.
func until(ctx context.Context, tasks iter.Seq2[task.Task, error]) iter.Seq2[task.Task, error] {
	return mapTasks(tasks, func(t task.Task) (task.Task, error) { return t, ctx.Err() })
}

// mapTasks passes each task through change. The first error ends the sequence.
func mapTasks(tasks iter.Seq2[task.Task, error], change func(task.Task) (task.Task, error)) iter.Seq2[task.Task, error] {
	return func(yield func(task.Task, error) bool) {
		for t, err := range tasks {
			if err == nil {
				t, err = change(t)
			}
			if !yield(t, err) || err != nil {
				return
			}
		}
	}
}

// rowChecker refuses a task that is out of order, or that would make a file which other readers reject.
type rowChecker struct {
	seen map[string]bool
	last task.Task
}

func (c *rowChecker) check(t task.Task) error {
	for column, text := range dataset.Texts(t) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("exporting task %q: its %s is not valid UTF-8", t.InstanceID, column.Name)
		}
	}
	if _, err := dataset.Month(t); err != nil {
		return err
	}
	if t.InstanceID == "" || c.seen[t.InstanceID] {
		return fmt.Errorf("exporting the task of commit %.12s: its id %q is empty or used twice", t.FixCommit, t.InstanceID)
	}
	if t.LandedAt < c.last.LandedAt {
		return fmt.Errorf("exporting task %q: it landed before %q, and comes after it; sort the tasks",
			t.InstanceID, c.last.InstanceID)
	}
	c.seen[t.InstanceID] = true
	c.last = t
	return nil
}

// prepareDropped returns a copy of dropped as the manifest holds it.
func prepareDropped(dropped []task.Dropped) []task.Dropped {
	prepared := make([]task.Dropped, len(dropped))
	for i, d := range dropped {
		d.Subject = firstLine(d.Subject)
		d.Detail = firstLine(withoutHostDetails(d))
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

// withoutHostDetails returns the detail of d. For a reason that is retried, such as a failed install, the
// detail may quote a log, so credentials and paths outside /testbed are removed.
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
