package jira

import (
	"cmp"
	"strings"
)

// Node is a part of a document in the Atlassian Document Format.
type Node struct {
	Type, Text     string
	Content, Marks []Node
	Attrs          struct {
		Level                                 int
		Language, Href, URL, Text, Alt, State string
	}
}

// Markdown converts the node. One of an unknown type gives its content.
func (n Node) Markdown() string {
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
	case "paragraph":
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
	case "taskItem":
		return n.joined("")
	case "table":
		return n.table()
	default:
		return n.joined("\n\n")
	}
}

func (n Node) joined(separator string) string {
	parts := make([]string, len(n.Content))
	for i, child := range n.Content {
		parts[i] = child.Markdown()
	}
	return strings.Join(parts, separator)
}

func (n Node) marked() string {
	text := n.Text
	for _, mark := range n.Marks {
		sign := map[string]string{"code": "`", "strong": "**", "em": "_", "strike": "~~"}[mark.Type]
		if text = sign + text + sign; mark.Type == "link" {
			text = "[" + text + "](" + mark.Attrs.Href + ")"
		}
	}
	return text
}

func (n Node) list() string {
	bullet := map[string]string{"bulletList": "- ", "orderedList": "1. ", "taskList": "- [ ] "}[n.Type]
	items := make([]string, len(n.Content))
	for i, child := range n.Content {
		items[i] = prefixed(bullet, "   ", child.Markdown())
	}
	return strings.Join(items, "\n")
}

func (n Node) table() string {
	var rows []string
	for i, row := range n.Content {
		rows = append(rows, "|"+strings.ReplaceAll(row.joined("|"), "\n", " ")+"|")
		if i == 0 {
			rows = append(rows, "|"+strings.Repeat("---|", len(row.Content)))
		}
	}
	return strings.Join(rows, "\n")
}
