package issues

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
	// Lost marks a version that is known to have existed, but whose text was not kept.
	Lost bool
}

// Edit is a change to a text. Old is the text that it replaced, or nil if that was not kept.
type Edit struct {
	Time time.Time
	Old  *string
}

// NewHistory works out the versions of a text from its current one and its edits, in any order.
func NewHistory(current string, edits ...Edit) History {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Time.Compare(b.Time) })
	var history History
	var since time.Time
	for _, edit := range edits {
		version := Version{Since: since, Lost: edit.Old == nil}
		if edit.Old != nil {
			version.Text = *edit.Old
		}
		history = append(history, version)
		since = edit.Time
	}
	return append(history, Version{Since: since, Text: current})
}

// At returns the text as it stood at a moment, or its first version if that was written
// later. If that version is lost, At returns the next one that is not, and exact is false.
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
