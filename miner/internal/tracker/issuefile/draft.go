package issuefile

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
)

// draft is an issue whose dates are still text.
type draft struct {
	// place says where in the file it is.
	place                   string
	ref                     link.Ref
	url, title, body        string
	opened, closed, updated string
	labels                  []string
	// An edit's or a rename's text is the one that it replaced.
	comments, edits, renames []note
	// hasHistory says that edits are all that there were.
	hasHistory bool
}

type note struct {
	when string
	text *string
}

// draft reads what CSV and JSON have in common. markdown converts the text of a column.
func (r row) draft(place string, markdown func(column int) (string, error)) (draft, error) {
	d := draft{
		place:   place,
		ref:     link.Ref{Key: keyOf(r.first(r.id))},
		url:     strings.Replace(strings.TrimSpace(r.first(r.url)), "/_apis/wit/workItems/", "/_workitems/edit/", 1),
		title:   r.first(r.title),
		opened:  r.first(r.opened),
		closed:  r.first(r.closed),
		updated: r.first(r.updated),
	}
	if ref, ok := link.FromURL(d.url); ok && ref.Key == d.ref.Key {
		d.ref = ref
	} else if d.ref.Numbered() && (r.fromAzure() || r.fromShortcut() || r.fromBugzilla()) {
		d.ref.Project = link.Outside
	}
	// Under these names, some exports say only whether the issue is closed.
	if !strings.ContainsAny(d.closed, "123456789") || len(d.closed) < len("46085") {
		d.closed = ""
	}
	for _, column := range r.labels {
		d.labels = append(d.labels, strings.FieldsFunc(r.cell(column), func(r rune) bool { return r == ',' || r == ';' })...)
	}
	var err error
	d.body, err = r.report(markdown)
	return d, err
}

// report joins the description and the other sections.
func (r row) report(markdown func(column int) (string, error)) (string, error) {
	filled := func(column int) bool { return strings.TrimSpace(r.cell(column)) != "" }
	columns := r.sections
	if i := slices.IndexFunc(r.body, filled); i >= 0 {
		columns = slices.Concat(r.body[i:i+1], r.sections)
	}
	var parts []string
	for _, column := range columns {
		text, err := markdown(column)
		if err != nil {
			return "", err
		}
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if heading := sectionNames[r.unqualified[column]]; heading != "" && len(parts) > 0 {
			text = "## " + heading + "\n\n" + text
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n\n"), nil
}

func (d draft) issue(dates calendar) (*tracker.Issue, error) {
	var failures []error
	read := func(text string) (written, latest time.Time) {
		written, latest, err := dates.parse(text)
		if err != nil {
			failures = append(failures, err)
		}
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
	issue := &tracker.Issue{URL: d.url, Title: history(d.title, d.renames), Body: history(d.body, d.edits)}
	issue.Opened, _ = read(d.opened)
	_, issue.Closed = read(d.closed)
	if !d.hasHistory {
		// A date of the last update that cannot be read leaves that of the closing, which is one too.
		_, updated, _ := dates.parse(d.updated)
		issue.Unseen = slices.MaxFunc([]time.Time{updated, issue.Closed}, time.Time.Compare)
	}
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
	if len(failures) > 0 {
		return nil, failures[0]
	}
	return issue, nil
}

// checkAzureBug refuses a bug whose text is in a column that was not exported.
func (r row) checkAzureBug(d draft) error {
	isBug := strings.EqualFold(r.first(r.find("workitemtype")), "bug")
	if isBug && d.body == "" && !r.has("reprosteps") {
		return errors.New("the bug has no description, and there is no column Repro Steps, which holds a bug's; add it to the query")
	}
	return nil
}
