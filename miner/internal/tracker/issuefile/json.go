package issuefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fixmine/fixmine/miner/internal/jira"
)

// record is an issue in any of the JSON exports. Names match in any case.
type record struct {
	dated
	Key, Number, IID, ID     text
	Title, Summary           text
	Body, Description        text
	URL, Self                string
	HTMLURL                  string `json:"html_url"`
	WebURL                   string `json:"web_url"`
	ClosedAt, Resolutiondate text
	Closed                   text      `json:"closed_at"`
	PullRequest              *struct{} `json:"pull_request"`
	Labels                   loose[text]
	IssueType                text
	Comments                 loose[comment]
	Comment                  struct{ Comments []comment }
	// Fields is where Jira puts all but the key.
	Fields    *record
	Changelog struct {
		Histories []struct {
			Created text
			Items   []struct {
				Field      string
				FromString text
			}
		}
	}
	// Issues makes the record a page of them.
	Issues []record
}

type dated struct {
	Created, CreatedAt, LastEditedAt text
	Underscored                      text `json:"created_at"`
}

func (d dated) created() string { return cmp.Or(d.Created, d.CreatedAt, d.Underscored).plain }

type comment struct {
	dated
	Body, Updated, UpdatedAt text
	Changed                  text `json:"updated_at"`
	// IncludesCreatedEdit is how GitHub's CLI says that it was edited, but not when.
	IncludesCreatedEdit, IsMinimized bool
}

// text is a string, a number, an object with a name, or a document of Jira's.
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
			jira.Node
			Name string
		}
		err := json.Unmarshal(data, &object)
		t.plain, t.isMarkdown = cmp.Or(object.Name, object.Markdown()), true
		return err
	case 'n', '[':
	default:
		t.plain = string(data)
	}
	return nil
}

func (t text) markdown(fromJira bool) string {
	if fromJira && !t.isMarkdown {
		return jira.FromWiki(t.plain)
	}
	return t.plain
}

// loose is a list, where some exports have only a count.
type loose[T any] []T

func (l *loose[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return nil
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// parseJSON reads one value or many, each an issue, a list or a page of them.
func parseJSON(data []byte) (entries []entry, err error) {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	var drafts []draft
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return finish(drafts)
		} else if err != nil {
			offset := int64(len(data))
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = syntax.Offset
			}
			return nil, fmt.Errorf("line %d: %w; export the issues again", lineAt(offset), err)
		}
		start := decoder.InputOffset() - int64(len(raw))
		records := make([]record, 1)
		if raw[0] == '[' {
			err = json.Unmarshal(raw, &records)
		} else if err = json.Unmarshal(raw, &records[0]); records[0].Issues != nil {
			records = records[0].Issues
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("line %d: %s is a JSON %s, which it is in no export of issues", lineAt(start+mismatch.Offset), cmp.Or(mismatch.Field, "an issue"), mismatch.Value)
		} else if err != nil {
			return nil, err
		}
		for _, r := range records {
			if r.PullRequest == nil {
				drafts = append(drafts, r.draft(fmt.Sprintf("issue %d", len(drafts)+1)))
			}
		}
	}
}

func (r record) draft(place string) draft {
	d := draft{place: place, id: cmp.Or(r.Key, r.Number, r.IID, r.ID).plain, url: cmp.Or(r.HTMLURL, r.WebURL, r.URL)}
	if root, _, ok := strings.Cut(r.Self, "/rest/api/"); ok {
		d.url = root + "/browse/" + d.id
	}
	f, fromJira := cmp.Or(r.Fields, &r), r.Fields != nil
	d.title, d.body = cmp.Or(f.Title, f.Summary).plain, cmp.Or(f.Body, f.Description).markdown(fromJira)
	d.opened, d.closed = f.created(), cmp.Or(f.ClosedAt, f.Closed, f.Resolutiondate).plain
	for _, label := range append(f.Labels, f.IssueType) {
		d.labels = append(d.labels, label.plain)
	}
	for _, c := range append(f.Comments, f.Comment.Comments...) {
		if edited := cmp.Or(c.LastEditedAt, c.Updated, c.UpdatedAt, c.Changed).plain; !c.IsMinimized && (edited != "" || !c.IncludesCreatedEdit) {
			d.comments = append(d.comments, note{cmp.Or(edited, c.created()), new(c.Body.markdown(fromJira))})
		}
	}
	if f.LastEditedAt.plain != "" {
		d.edits = append(d.edits, note{when: f.LastEditedAt.plain})
	}
	for _, history := range r.Changelog.Histories {
		for _, item := range history.Items {
			if strings.EqualFold(item.Field, "summary") {
				d.renames = append(d.renames, note{history.Created.plain, new(item.FromString.plain)})
			} else if strings.EqualFold(item.Field, "description") {
				d.edits = append(d.edits, note{history.Created.plain, new(item.FromString.markdown(true))})
			}
		}
	}
	return d
}
