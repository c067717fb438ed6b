package issuefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/miner/internal/jira"
)

// record is an issue in any of the JSON exports, with its values still unread.
type record struct {
	keys   []string
	values []json.RawMessage
	// hasFields says that most keys came from "fields", where Jira and Azure DevOps put them.
	hasFields bool
}

func (r *record) set(key string, value json.RawMessage) {
	r.keys = append(r.keys, key)
	r.values = append(r.values, value)
}

// get is nil for a key that is absent or null. Keys match in any case.
func (r *record) get(key string) json.RawMessage {
	i := slices.IndexFunc(r.keys, func(other string) bool { return strings.EqualFold(key, other) })
	if i < 0 || string(r.values[i]) == "null" {
		return nil
	}
	return r.values[i]
}

func (r *record) has(key string) bool { return r.get(key) != nil }

func (r *record) hasTitle() bool {
	return slices.ContainsFunc([]string{"title", "summary", "subject", "fields"}, r.has)
}

// flatten takes in the keys of GraphQL's "node", of Redmine's "issue", and of "fields".
func (r *record) flatten() error {
	for _, key := range []string{"node", "issue", "fields"} {
		value := r.get(key)
		if value == nil || value[0] != '{' {
			continue
		}
		var inner map[string]json.RawMessage
		if err := json.Unmarshal(value, &inner); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			r.set(name, inner[name])
		}
		r.hasFields = key == "fields"
	}
	return nil
}

// text is the value in a column. That of a list is its items, with commas between.
func (r *record) text(column int) string {
	var items list[text]
	_ = items.UnmarshalJSON(r.values[column]) // A value of another shape holds no text.
	if len(items) == 0 {
		var single text
		_ = single.UnmarshalJSON(r.values[column])
		return single.plain
	}
	var names []string
	for _, item := range items {
		names = append(names, item.plain)
	}
	return strings.Join(names, ",")
}

// past is what an export may hold of an issue's comments and edits.
type past struct {
	Self         string
	LastEditedAt text
	Comments     list[comment]
	Comment      list[comment]
	// Changelog is Jira's. A search gives only its latest entries.
	Changelog *struct {
		Total     int
		Histories []struct {
			Created text
			Items   []struct {
				Field      string
				FromString text
			}
		}
	}
	// Journals are Redmine's.
	Journals list[struct {
		comment
		Details []struct {
			Name     string
			OldValue text `json:"old_value"`
		}
	}]
}

func (r *record) past() (p past, err error) {
	for key, into := range map[string]any{
		"self": &p.Self, "lastEditedAt": &p.LastEditedAt, "comments": &p.Comments, "comment": &p.Comment,
		"changelog": &p.Changelog, "journals": &p.Journals,
	} {
		if !r.has(key) {
			continue
		}
		err := json.Unmarshal(r.get(key), into)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return p, fmt.Errorf("%s holds a JSON %s where no export of issues does", key, mismatch.Value)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func (r *record) draft(cells row, place string) (draft, error) {
	markdown := func(t text) (string, error) {
		switch {
		case t.isMarkdown:
			return t.plain, nil
		case r.hasFields && r.has("summary"):
			return jira.FromWiki(t.plain), nil
		case r.has("number") || r.has("iid"): // The forges' text is Markdown, even where it starts with a tag.
			return t.plain, nil
		}
		return cells.fromHTML(t.plain)
	}
	var formats map[string]string
	_ = json.Unmarshal(r.get("multilineFieldsFormat"), &formats) // Only Azure DevOps says, and not always.
	d, err := cells.draft(place, func(column int) (string, error) {
		var t text
		if err := t.UnmarshalJSON(r.values[column]); err != nil {
			return "", err
		}
		t.isMarkdown = t.isMarkdown || strings.EqualFold(formats[r.keys[column]], "markdown")
		return markdown(t)
	})
	if err != nil {
		return d, err
	}
	p, err := r.past()
	if err != nil {
		return d, err
	}
	if root, _, ok := strings.Cut(p.Self, "/rest/api/"); ok {
		d.url = root + "/browse/" + d.ref.Key
	}
	if cells.fromBugzilla() && len(p.Comments) > 0 { // The report is the first comment.
		d.body = cmp.Or(d.body, p.Comments[0].body().plain)
		p.Comments = p.Comments[1:]
	}
	for _, c := range p.comments() {
		body, err := markdown(c.body())
		if err != nil {
			return d, err
		}
		d.comments = append(d.comments, note{c.changed(), &body})
	}
	d.hasHistory = slices.Contains(r.keys, "lastEditedAt") || r.has("journals") ||
		p.Changelog != nil && p.Changelog.Total <= len(p.Changelog.Histories)
	p.addEdits(&d)
	return d, nil
}

// comments returns those that people can see, and whose last change has a date.
func (p past) comments() []comment {
	all := slices.Concat(p.Comments, p.Comment)
	for _, journal := range p.Journals {
		all = append(all, journal.comment)
	}
	return slices.DeleteFunc(all, func(c comment) bool {
		return c.IsMinimized || c.Private || c.PrivateNotes || c.body().plain == "" || c.IncludesCreatedEdit && c.edited() == ""
	})
}

func (p past) addEdits(d *draft) {
	add := func(when, field string, old string) {
		switch strings.ToLower(field) {
		case "summary", "subject":
			d.renames = append(d.renames, note{when, &old})
		case "description":
			d.edits = append(d.edits, note{when, &old})
		}
	}
	if p.LastEditedAt.plain != "" {
		d.edits = append(d.edits, note{when: p.LastEditedAt.plain})
	}
	for _, journal := range p.Journals {
		for _, detail := range journal.Details {
			add(journal.created(), detail.Name, detail.OldValue.plain)
		}
	}
	if p.Changelog == nil {
		return
	}
	for _, history := range p.Changelog.Histories {
		for _, item := range history.Items {
			old := item.FromString.plain
			if strings.EqualFold(item.Field, "description") && !item.FromString.isMarkdown {
				old = jira.FromWiki(old)
			}
			add(history.Created.plain, item.Field, old)
		}
	}
}
