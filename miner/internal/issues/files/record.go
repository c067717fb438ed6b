package files

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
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
		items = list[text]{{}}
		_ = items[0].UnmarshalJSON(r.values[column])
	}
	var names []string
	for _, item := range items {
		names = append(names, item.plain)
	}
	return strings.Join(names, ",")
}

// activity is what an export may hold of an issue's comments and edits.
type activity struct {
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

func (r *record) activity() (activity, error) {
	var a activity
	for key, into := range map[string]any{
		"self": &a.Self, "lastEditedAt": &a.LastEditedAt, "comments": &a.Comments, "comment": &a.Comment,
		"changelog": &a.Changelog, "journals": &a.Journals,
	} {
		if !r.has(key) {
			continue
		}
		err := json.Unmarshal(r.get(key), into)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return a, fmt.Errorf("%s holds a JSON %s where no export of issues does", key, mismatch.Value)
		}
		if err != nil {
			return a, err
		}
	}
	return a, nil
}

func (r *record) draft(cells row, place string) (draft, error) {
	markdown := func(t text) (string, error) {
		switch {
		case t.isMarkdown:
			return t.plain, nil
		case r.hasFields && r.has("summary"):
			return fromJiraWiki(t.plain), nil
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
	a, err := r.activity()
	if err != nil {
		return d, err
	}
	if root, _, ok := strings.Cut(a.Self, "/rest/api/"); ok {
		d.url = root + "/browse/" + d.ref.Key
	}
	if cells.fromBugzilla() && len(a.Comments) > 0 { // The report is the first comment.
		d.body = cmp.Or(d.body, a.Comments[0].body().plain)
		a.Comments = a.Comments[1:]
	}
	for _, c := range a.comments() {
		body, err := markdown(c.body())
		if err != nil {
			return d, err
		}
		d.comments = append(d.comments, note{cmp.Or(c.edited(), c.created()), &body})
	}
	d.hasHistory = slices.Contains(r.keys, "lastEditedAt") || r.has("journals") ||
		a.Changelog != nil && a.Changelog.Total <= len(a.Changelog.Histories)
	a.addEdits(&d)
	return d, nil
}

// comments returns those that people can see, and whose last change has a date.
func (a activity) comments() []comment {
	all := slices.Concat(a.Comments, a.Comment)
	for _, journal := range a.Journals {
		all = append(all, journal.comment)
	}
	return slices.DeleteFunc(all, func(c comment) bool {
		return c.IsMinimized || c.Private || c.PrivateNotes || c.body().plain == "" || c.IncludesCreatedEdit && c.edited() == ""
	})
}

func (a activity) addEdits(d *draft) {
	add := func(when, field string, old string) {
		switch strings.ToLower(field) {
		case "summary", "subject":
			d.renames = append(d.renames, note{when, &old})
		case "description":
			d.edits = append(d.edits, note{when, &old})
		}
	}
	if a.LastEditedAt.plain != "" {
		d.edits = append(d.edits, note{when: a.LastEditedAt.plain})
	}
	for _, journal := range a.Journals {
		for _, detail := range journal.Details {
			add(journal.created(), detail.Name, detail.OldValue.plain)
		}
	}
	if a.Changelog == nil {
		return
	}
	for _, history := range a.Changelog.Histories {
		for _, item := range history.Items {
			old := item.FromString.plain
			if strings.EqualFold(item.Field, "description") && !item.FromString.isMarkdown {
				old = fromJiraWiki(old)
			}
			add(history.Created.plain, item.Field, old)
		}
	}
}
