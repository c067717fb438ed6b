package layout

import (
	"regexp"
	"slices"
	"strings"
)

// MayHoldTests reports whether a source file is of a language that keeps tests inside those.
func MayHoldTests(name string) bool { return strings.HasSuffix(name, ".rs") }

// LayTests returns source with the tests of another version of the same file in
// place of its own. A test is an item under #[cfg(test)] or #[test]. New ones go at
// the end, unless they are inside another item: those are left out.
func LayTests(source, version string) string {
	own, theirs := testItems(source), testItems(version)
	if withoutItems(source, own) == withoutItems(version, theirs) {
		return version
	}
	var out strings.Builder
	end := 0
	for _, item := range own {
		out.WriteString(source[end:item.start])
		end = item.end
		if i := slices.IndexFunc(theirs, func(other testItem) bool { return other.head == item.head && other.nested == item.nested }); i >= 0 {
			out.WriteString(version[theirs[i].start:theirs[i].end])
			theirs = slices.Delete(theirs, i, i+1)
		} else if item.nested {
			end = item.start
		}
	}
	out.WriteString(source[end:])
	for _, item := range theirs {
		if !item.nested {
			if !strings.HasSuffix(out.String(), "\n") {
				out.WriteString("\n")
			}
			out.WriteString(version[item.start:item.end])
		}
	}
	return out.String()
}

// testItem takes whole lines, with the blank lines, comments and attributes above it.
type testItem struct {
	start, end int
	// head is its text up to its body, as in "mod tests".
	head   string
	nested bool
}

func withoutItems(text string, items []testItem) string {
	for _, item := range slices.Backward(items) {
		text = text[:item.start] + text[item.end:]
	}
	return text
}

var (
	testAttribute = regexp.MustCompile(`(?m)^[ \t]*#\[(?:cfg\((?:all\((?:[^()]*,\s*)?)?test\b[^\n]*|(?:\w+::)?test(?:\([^\n]*)?|rstest)\]`)
	attribute     = regexp.MustCompile(`#\[[^\n]*\]`)
	itemStart     = regexp.MustCompile(`^(?:pub(?:\([^)]*\))? )?(?:async |unsafe )*(?:mod|fn|use|impl|struct|enum|const|static|type|trait|extern)\b|^\w+!`)
)

func testItems(text string) (items []testItem) {
	code := blankLiterals(text)
	end := 0
	for _, at := range testAttribute.FindAllStringIndex(code, -1) {
		if at[0] < end {
			continue
		}
		length := itemLength(code[at[0]:])
		head, _, _ := strings.Cut(attribute.ReplaceAllString(code[at[0]:at[0]+length], ""), "{")
		item := testItem{start: at[0], head: strings.Join(strings.Fields(head), " ")}
		rest, _, hasEnd := strings.Cut(code[at[0]+length:], "\n")
		if length == 0 || !itemStart.MatchString(item.head) || strings.TrimSpace(rest) != "" {
			continue // It marks a field or a statement, or shares its line.
		}
		if item.end = at[0] + length + len(rest); hasEnd {
			item.end++
		}
		for item.start > end {
			above := strings.LastIndex(code[:item.start-1], "\n") + 1
			if line := strings.TrimSpace(code[above:item.start]); line != "" && !strings.HasPrefix(line, "#[") || strings.ContainsAny(code[above:item.start], "\x01") {
				break
			}
			item.start = above
		}
		item.nested = strings.Count(code[:at[0]], "{") != strings.Count(code[:at[0]], "}")
		items, end = append(items, item), item.end
	}
	return items
}

// itemLength goes to the semicolon or the closing brace that ends the first item. It is zero if none does.
func itemLength(code string) int {
	depth := 0
	for i, c := range []byte(code) {
		switch c {
		case '{', '(', '[':
			depth++
		case '}', ')', ']':
			depth--
		}
		if depth < 0 {
			break
		} else if depth == 0 && (c == ';' || c == '}' && !strings.HasPrefix(code[i+1:], ";")) {
			return i + 1
		}
	}
	return 0
}

var literalStart = regexp.MustCompile(`//|/\*|\b[bc]?r#*"|"|'(?:\\.[^'\n]*|[^'\\\n])'`)

// blankLiterals keeps each offset and line. A line comment becomes spaces. A
// string, a block comment or a file's own doc comment becomes bytes of 1.
func blankLiterals(text string) string {
	code := []byte(text)
	for from := 0; ; {
		at := literalStart.FindStringIndex(text[from:])
		if at == nil {
			return string(code)
		}
		start, fill := from+at[0], byte(1)
		from = min(len(text), from+at[1]+literalLength(text[start:from+at[1]], text[from+at[1]:]))
		if strings.HasPrefix(text[start:], "//") && !strings.HasPrefix(text[start:], "//!") {
			fill = ' '
		}
		for i := start; i < from; i++ {
			if code[i] != '\n' {
				code[i] = fill
			}
		}
	}
}

// literalLength is how much of rest belongs to the literal that opener starts.
func literalLength(opener, rest string) int {
	closer := `"` + strings.Repeat("#", strings.Count(opener, "#"))
	depth := 1
	for i := 0; i < len(rest); i++ {
		switch ahead := rest[i:]; {
		case opener[0] == '\'':
			return 0
		case opener == "//":
			line, _, _ := strings.Cut(rest, "\n")
			return len(line)
		case opener == "/*" && strings.HasPrefix(ahead, "/*"):
			depth, i = depth+1, i+1
		case opener == "/*" && strings.HasPrefix(ahead, "*/"):
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		case opener == `"` && ahead[0] == '\\':
			i++
		case opener != "/*" && strings.HasPrefix(ahead, closer):
			return i + len(closer)
		}
	}
	return len(rest)
}
