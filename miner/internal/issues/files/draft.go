package files

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fixmine/fixmine/miner/internal/issues"
)

// draft is an issue whose dates are still text.
type draft struct {
	// place says where in the file it is.
	place                   string
	ref                     issues.Ref
	url, title, body        string
	opened, closed, updated string
	labels                  []string
	// An edit's or a rename's text is the one that it replaced.
	comments, edits, renames []note
	// hasHistory says that the export lists every edit.
	hasHistory bool
}

// note is a comment, an edit or a rename, with its date as text.
type note struct {
	when string
	text *string
}

// draft reads what CSV and JSON have in common. markdown converts the text of a column.
func (r row) draft(place string, markdown func(column int) (string, error)) (draft, error) {
	d := draft{
		place:   place,
		ref:     issues.Ref{Key: keyOf(r.first(r.id))},
		url:     strings.Replace(strings.TrimSpace(r.first(r.url)), "/_apis/wit/workItems/", "/_workitems/edit/", 1),
		title:   r.first(r.title),
		opened:  r.first(r.opened),
		closed:  r.first(r.closed),
		updated: r.first(r.updated),
	}
	if ref, ok := issues.RefFromURL(d.url); ok && ref.Key == d.ref.Key {
		d.ref = ref
	} else if d.ref.Numbered() && (r.fromAzure() || r.fromShortcut() || r.fromBugzilla()) {
		d.ref.Project = issues.Outside
	}
	// In some exports this column is true or false. The shortest date is a spreadsheet's count of days.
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
	filled := func(column int) bool { return !isBlank(r.cell(column)) }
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

func (d draft) issue(dates calendar) (*issues.Issue, error) {
	var failure error
	read := func(text string) (written, latest time.Time) {
		written, latest, err := dates.parse(text)
		if failure == nil {
			failure = err
		}
		return written, latest
	}
	history := func(current string, notes []note) issues.History {
		var edits []issues.Edit
		for _, n := range notes {
			_, latest := read(n.when)
			edits = append(edits, issues.Edit{Time: latest, Old: n.text})
		}
		return issues.NewHistory(strings.TrimSpace(current), edits...)
	}
	issue := &issues.Issue{URL: d.url, Title: history(d.title, d.renames), Body: history(d.body, d.edits)}
	issue.Opened, _ = read(d.opened)
	_, issue.Closed = read(d.closed)
	if !d.hasHistory {
		// If the date of the last update cannot be read, the closing stands in, since it is an update too.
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
			issue.Comments = append(issue.Comments, issues.Comment{Body: *c.text, Changed: latest})
		}
	}
	return issue, failure
}

// collection checks each issue of one file, and keeps those that are wanted.
type collection struct {
	wanted map[string]bool
	dates  calendar
	drafts map[string][]draft
}

// add checks a row. It calls read only for an issue that is wanted.
func (c *collection) add(r row, read func() (draft, error)) error {
	id := r.first(r.id)
	key := keyOf(id)
	if key == "" {
		return fmt.Errorf("%.40q is not an issue's id; write a number, or a key such as PROJ-12", id)
	}
	if r.first(r.title) == "" && r.first(r.body) == "" && r.first(r.sections) == "" {
		return errors.New("it has neither a title nor a body; export those too, as with `gh issue list --json number,title,body`")
	}
	for _, columns := range [][]int{r.opened, r.closed, r.updated} {
		c.dates.learn(r.first(columns))
	}
	if !c.wanted[key] {
		return nil
	}
	d, err := read()
	if err != nil {
		return err
	}
	for _, n := range slices.Concat(d.comments, d.edits, d.renames) {
		c.dates.learn(n.when)
	}
	others := slices.DeleteFunc(c.drafts[key], func(other draft) bool { return other.ref.Is(d.ref.Project) })
	c.drafts[key] = append(others, d)
	return nil
}

// entries returns the kept issues. Their dates are read only now, since it can take the
// whole file to tell days from months.
func (c *collection) entries() ([]entry, error) {
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(c.drafts)) {
		for _, d := range c.drafts[key] {
			issue, err := d.issue(c.dates)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", d.place, err)
			}
			entries = append(entries, entry{d.ref, issue})
		}
	}
	return entries, nil
}
