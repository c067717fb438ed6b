// Package issues finds the issues that a change says it solves, and fetches their text.
//
// A mention of an issue is not enough for a link, since the wrong issue would make a
// wrong task. The text comes from a [Source]: the forge, or exported files (package
// files). A run asks several of them in turn, so pull requests can be on GitHub while
// issues are in Jira.
package issues

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// Source is a place that holds issues.
type Source interface {
	// Issues calls found as each answer comes, so an error loses none of those before it,
	// and the call may be repeated. A nil issue says that there is no such issue, as for the
	// number of a pull request. A question that the source cannot answer gets no call.
	Issues(ctx context.Context, questions []Question, found func(Question, *Issue)) error
	// Image fetches an attachment of an issue or a pull request. It is nil if that is elsewhere, gone or too large.
	Image(ctx context.Context, shownIn Ref, address string) ([]byte, error)
}

// Question asks for an issue. The answer must cover all that happened up to AsOf.
type Question struct {
	Ref
	AsOf time.Time
}

// Issue is an issue, with its text in Markdown. A time that is not known is zero.
// The forge's cache stores it as JSON, under the names of its fields.
type Issue struct {
	URL            string
	Opened, Closed time.Time
	Title, Body    History
	Labels         []string
	Comments       []Comment
	// Unseen is the last moment at which the text may have had an edit that the
	// source does not show. It is zero where the source shows them all.
	Unseen time.Time
	// Partial says that the forge refused a part of the answer.
	Partial bool
}

// Comment is a person's comment. Changed is when it was written or last edited.
type Comment struct {
	Body    string
	Changed time.Time
}

// Sources are asked in order, and the first that has an issue or an image wins.
type Sources []Source

// Find returns the answers to the questions. One that no source could answer has no entry.
func (s Sources) Find(ctx context.Context, questions []Question) (map[Ref]*Issue, error) {
	answers := map[Ref]*Issue{}
	open := slices.Clone(questions)
	for _, source := range s {
		err := source.Issues(ctx, open, func(q Question, issue *Issue) { answers[q.Ref] = issue })
		if err != nil {
			return nil, err
		}
		open = slices.DeleteFunc(open, func(q Question) bool { return answers[q.Ref] != nil })
	}
	return answers, nil
}

// Image fetches an attachment. It is nil if no source serves it.
func (s Sources) Image(ctx context.Context, shownIn Ref, address string) ([]byte, error) {
	for _, source := range s {
		if data, err := source.Image(ctx, shownIn, address); data != nil || err != nil {
			return data, err
		}
	}
	return nil, nil
}

var imageExtensions = map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}

// ImageExtension is empty for data that is no picture, and for SVG, which can hold a script.
func ImageExtension(data []byte) string {
	return imageExtensions[http.DetectContentType(data)]
}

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
