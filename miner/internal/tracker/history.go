package tracker

import (
	"slices"
	"time"
)

// History holds the versions of a text, oldest first. The last is never lost.
type History []Version

// Version is a text from an edit until the next.
type Version struct {
	Since time.Time
	Text  string
	// Lost marks a version that is known to have been, and no more.
	Lost bool
}

// Edit is a change to a text. Old is nil where the tracker has not kept it.
type Edit struct {
	Time time.Time
	Old  *string
}

// Undo gives the history of a text that is now current, after edits in any order.
func Undo(current string, edits ...Edit) History {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Time.Compare(b.Time) })
	history := History{{}}
	for i, edit := range edits {
		if history[i].Lost = edit.Old == nil; edit.Old != nil {
			history[i].Text = *edit.Old
		}
		history = append(history, Version{Since: edit.Time})
	}
	history[len(edits)].Text = current
	return history
}

// At returns the text as it stood at a moment, or its first version if that was
// written later. Where it is lost, the next that is not stands in, and exact is false.
func (h History) At(moment time.Time) (text string, exact bool) {
	stood := 0
	for i, version := range h {
		if !version.Since.After(moment) {
			stood = i
		}
	}
	for i, version := range h[stood:] {
		if !version.Lost {
			return version.Text, i == 0
		}
	}
	return "", true
}
