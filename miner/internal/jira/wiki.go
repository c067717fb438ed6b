// Package jira turns Jira's two text formats into Markdown: wiki markup, and the
// JSON documents of Jira Cloud.
package jira

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	codeStart = regexp.MustCompile(`\{(code|noformat)(?::([^}]*))?\}`)
	language  = regexp.MustCompile(`(?:^|\|)(?:lang(?:uage)?=)?([\w+#-]+)(?:\||$)`)
	heading   = regexp.MustCompile(`^\s*h([1-6])\.\s+`)
	item      = regexp.MustCompile(`^\s*([*#]+|-)\s+`)
	// atom is what has no markup inside.
	atom = regexp.MustCompile(`\{\{(.+?)\}\}|\[(?:([^\]|]*)\|)?((?:https?|mailto):[^\]|]*)(?:\|[^\]]*)?\]|\[~[^\]]+\]|` +
		`!([^\s!|][^!|]*\.(?i:png|jpe?g|gif|webp))(?:\|[^!]*)?!|https?://\S+|\\[*_{}\[\]|!+-]`)
	bold       = regexp.MustCompile(`(^|[\s(|])\*([^\s*](?:[^*]*[^\s*])?)\*($|[\s).,:;!?|])`)
	decoration = regexp.MustCompile(`\{(?:color|panel|anchor)(?::[^}]*)?\}`)
)

// FromWiki converts wiki markup. What it does not know stays as it is.
func FromWiki(text string) string {
	var out strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); ; {
		at := codeStart.FindStringSubmatchIndex(text)
		if at == nil {
			return strings.TrimSpace(out.String() + wikiProse(text))
		}
		if before := strings.TrimRight(wikiProse(text[:at[0]]), " \n"); before != "" {
			out.WriteString(before + "\n")
		}
		name := ""
		if found := language.FindStringSubmatch(text[max(at[4], 0):max(at[5], 0)]); found != nil {
			name = found[1]
		}
		code, rest, _ := strings.Cut(text[at[1]:], "{"+text[at[2]:at[3]]+"}")
		out.WriteString(fenced(name, code) + "\n")
		text = strings.TrimPrefix(strings.TrimLeft(rest, " "), "\n")
	}
}

func fenced(name, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + name + "\n" + strings.Trim(code, "\n") + "\n" + fence
}

func wikiProse(text string) string {
	parts := strings.Split(decoration.ReplaceAllString(text, ""), "{quote}")
	for i, part := range parts {
		lines := strings.Split(part, "\n")
		for j, line := range lines {
			lines[j] = wikiLine(line)
		}
		if parts[i] = strings.Join(lines, "\n"); i%2 == 1 {
			parts[i] = "\n" + prefixed("> ", "> ", strings.TrimSpace(parts[i])) + "\n"
		}
	}
	return strings.Join(parts, "")
}

func prefixed(first, others, text string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+others)
}

func wikiLine(line string) string {
	if marks := heading.FindStringSubmatch(line); marks != nil {
		return strings.Repeat("#", int(marks[1][0]-'0')) + " " + inline(line[len(marks[0]):])
	} else if marks := item.FindStringSubmatch(line); marks != nil {
		bullet := "- "
		if strings.HasSuffix(marks[1], "#") {
			bullet = "1. "
		}
		return strings.Repeat("   ", len(marks[1])-1) + bullet + inline(line[len(marks[0]):])
	} else if quoted, ok := strings.CutPrefix(line, "bq. "); ok {
		return "> " + inline(quoted)
	} else if head := strings.TrimSpace(line); strings.HasPrefix(head, "||") {
		return inline(strings.ReplaceAll(head, "||", "|")) + "\n|" + strings.Repeat("---|", strings.Count(strings.TrimSuffix(head, "||"), "||"))
	}
	return inline(line)
}

func inline(text string) string {
	var out strings.Builder
	emphasised := func(plain string) string { // Twice, since neighbours share the space between them.
		return bold.ReplaceAllString(bold.ReplaceAllString(plain, "$1**$2**$3"), "$1**$2**$3")
	}
	end := 0
	for _, at := range atom.FindAllStringIndex(text, -1) {
		out.WriteString(emphasised(text[end:at[0]]))
		end = at[1]
		switch parts := atom.FindStringSubmatch(text[at[0]:at[1]]); {
		case parts[1] != "":
			out.WriteString("`" + parts[1] + "`")
		case parts[3] != "":
			out.WriteString("[" + cmp.Or(parts[2], parts[3]) + "](" + parts[3] + ")")
		case parts[4] != "":
			out.WriteString("![](" + strings.ReplaceAll(parts[4], " ", "%20") + ")")
		case strings.HasPrefix(parts[0], "[~"):
			out.WriteString("@user")
		default:
			out.WriteString(strings.TrimPrefix(parts[0], `\`))
		}
	}
	return out.String() + emphasised(text[end:])
}
