package issuefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// draft is an issue whose dates are still text: it takes the whole file to tell
// days from months.
type draft struct {
	// place says where in the file it is.
	place                string
	id, url, title, body string
	opened, closed       string
	labels               []string
	// An edit's or a rename's text is the one that it replaced.
	comments, edits, renames []note
}

type note struct {
	when string
	text *string
}

func finish(drafts []draft) (entries []entry, err error) {
	var dates calendar
	for _, d := range drafts {
		dates.learn(d.opened)
		dates.learn(d.closed)
		for _, n := range slices.Concat(d.comments, d.edits, d.renames) {
			dates.learn(n.when)
		}
	}
	for _, d := range drafts {
		e, err := d.entry(dates)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.place, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (d draft) entry(dates calendar) (entry, error) {
	if strings.TrimSpace(d.title+d.body) == "" {
		return entry{}, errors.New("it has neither a title nor a body; export those too, as with `gh issue list --json number,title,body`")
	}
	var failure error
	read := func(text string) (written, latest time.Time) {
		written, latest, err := dates.parse(text)
		failure = cmp.Or(failure, err)
		return written, latest
	}
	history := func(current string, notes []note) tracker.History {
		var edits []tracker.Edit
		for _, n := range notes {
			_, latest := read(n.when)
			edits = append(edits, tracker.Edit{Time: latest, Old: n.text})
		}
		return tracker.Undo(strings.TrimSpace(current), edits...)
	}
	issue := &tracker.Issue{URL: strings.TrimSpace(d.url), Title: history(d.title, d.renames), Body: history(d.body, d.edits)}
	issue.Opened, _ = read(d.opened)
	_, issue.Closed = read(d.closed)
	for _, label := range d.labels {
		if label = strings.TrimSpace(label); label != "" {
			issue.Labels = append(issue.Labels, label)
		}
	}
	for _, c := range d.comments {
		if _, latest := read(c.when); !latest.IsZero() {
			issue.Comments = append(issue.Comments, tracker.Comment{Body: *c.text, Changed: latest})
		}
	}
	e, err := newEntry(d.id, issue)
	return e, cmp.Or(err, failure)
}
