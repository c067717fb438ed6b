package files

import (
	"cmp"
	"encoding/json"
)

// text is a string, a number, an object with a name, or a document of Jira's or Bitbucket's.
type text struct {
	plain      string
	isMarkdown bool
}

func (t *text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &t.plain)
	case '{':
		var object struct {
			jiraNode
			Name, Raw string
		}
		err := json.Unmarshal(data, &object)
		t.plain = cmp.Or(object.Name, object.Raw, object.Markdown())
		t.isMarkdown = true
		return err
	case 'n', '[':
	default:
		t.plain = string(data)
	}
	return nil
}

// list is a JSON list, or an object that holds it. Some exports have only a count.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[':
		return json.Unmarshal(data, (*[]T)(l))
	case '{':
		var page struct{ Nodes, Comments []T }
		err := json.Unmarshal(data, &page)
		*l = append(page.Nodes, page.Comments...)
		return err
	}
	return nil
}

// comment has the keys that any of the trackers uses for a comment.
type comment struct {
	Body, Text, Notes                text
	Created, CreatedAt, CreatedDate  text
	Underscored                      text `json:"created_at"`
	CreatedOn                        text `json:"created_on"`
	CreationTime                     text `json:"creation_time"`
	LastEditedAt, Updated, UpdatedAt text
	ModifiedDate                     text
	Changed                          text `json:"updated_at"`
	UpdatedOn                        text `json:"updated_on"`
	// IncludesCreatedEdit is how GitHub's CLI says that it was edited, but not when.
	IncludesCreatedEdit, IsMinimized bool
	Private                          bool `json:"is_private"`
	PrivateNotes                     bool `json:"private_notes"`
}

func (c comment) body() text { return cmp.Or(c.Body, c.Text, c.Notes) }

func (c comment) created() string {
	return cmp.Or(c.Created, c.CreatedAt, c.CreatedDate, c.Underscored, c.CreatedOn, c.CreationTime).plain
}

func (c comment) edited() string {
	return cmp.Or(c.LastEditedAt, c.Updated, c.UpdatedAt, c.ModifiedDate, c.Changed, c.UpdatedOn).plain
}
