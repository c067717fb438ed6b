package files

import (
	"cmp"
	"strings"
)

// jiraNode is a part of a document in the Atlassian Document Format, which Jira Cloud uses.
type jiraNode struct {
	Type, Text     string
	Content, Marks []jiraNode
	Attrs          struct {
		Level                                 int
		Language, Href, URL, Text, Alt, State string
	}
}

var (
	markSigns = map[string]string{"code": "`", "strong": "**", "em": "_", "strike": "~~"}
	bullets   = map[string]string{"bulletList": "- ", "orderedList": "1. ", "taskList": "- [ ] "}
)

// Markdown converts the node. One of an unknown type gives its content.
func (n jiraNode) Markdown() string {
	switch n.Type {
	case "text":
		return n.marked()
	case "hardBreak":
		return "\n"
	case "rule":
		return "---"
	case "mention":
		return "@user"
	case "emoji", "status", "inlineCard", "blockCard":
		return cmp.Or(n.Attrs.Text, n.Attrs.URL)
	case "media", "mediaInline":
		return "![](" + strings.ReplaceAll(cmp.Or(n.Attrs.URL, n.Attrs.Alt, "attachment"), " ", "%20") + ")"
	case "paragraph", "taskItem":
		return n.joined("")
	case "heading":
		return strings.Repeat("#", min(max(n.Attrs.Level, 1), 6)) + " " + n.joined("")
	case "codeBlock":
		return fenced(n.Attrs.Language, n.joined(""))
	case "blockquote":
		return prefixed("> ", "> ", n.joined("\n\n"))
	case "bulletList", "orderedList", "taskList":
		return n.list()
	case "listItem":
		return n.joined("\n")
	case "table":
		return n.table()
	default:
		return n.joined("\n\n")
	}
}

func (n jiraNode) joined(separator string) string {
	parts := make([]string, len(n.Content))
	for i, child := range n.Content {
		parts[i] = child.Markdown()
	}
	return strings.Join(parts, separator)
}

func (n jiraNode) marked() string {
	text := n.Text
	for _, mark := range n.Marks {
		text = markSigns[mark.Type] + text + markSigns[mark.Type]
		if mark.Type == "link" {
			text = "[" + text + "](" + mark.Attrs.Href + ")"
		}
	}
	return text
}

func (n jiraNode) list() string {
	items := make([]string, len(n.Content))
	for i, child := range n.Content {
		items[i] = prefixed(bullets[n.Type], "   ", child.Markdown())
	}
	return strings.Join(items, "\n")
}

func (n jiraNode) table() string {
	var rows []string
	for i, row := range n.Content {
		rows = append(rows, "|"+strings.ReplaceAll(row.joined("|"), "\n", " ")+"|")
		if i == 0 {
			rows = append(rows, "|"+strings.Repeat("---|", len(row.Content)))
		}
	}
	return strings.Join(rows, "\n")
}
