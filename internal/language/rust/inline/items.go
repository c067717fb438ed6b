package inline

import (
	"regexp"
	"slices"
	"strings"
)

// sourceFile is as much of a file's structure as it takes to tell its tests.
type sourceFile struct {
	text, code string
	// items are the tests and the declarations of modules, in order. None is inside another.
	items []item
	// ends holds where an item can be added to each module or impl block, by its path.
	ends map[string]int
	// allTests says that the file has #![cfg(test)].
	allTests bool
}

// item takes whole lines, with the blank lines, comments and attributes above it.
type item struct {
	start, end int
	// head is its text up to its body, as in "mod tests", and parent that of each block around it.
	head, parent string
	isTest       bool
	// module is the name in `mod name;`, and file what its #[path] says.
	module, file string
}

var (
	itemHead = regexp.MustCompile(`^(?:pub ?(?:\([^)]*\))? )?(?:default |const |async |unsafe |extern (?:\x01+ )?)*` +
		`(?:(mod|fn|use|impl|struct|enum|union|const|static|type|trait|extern|crate)\b ?(?:r#)?(\w*)|([\w:]+) ?!)`)
	pathAttribute = regexp.MustCompile(`^\s*path\s*=\s*r?#*"([^"]*)"`)
)

// macro is the kind of an item that calls one. Its body may hold items, as that of proptest! does.
const macro = "!"

// kindOf returns an item's keyword and name. It is empty for a field, a statement or an expression.
func kindOf(head string) (kind, name string) {
	parts := itemHead.FindStringSubmatch(head)
	switch {
	case parts == nil:
		return "", ""
	case parts[3] == "macro_rules":
		return parts[3], ""
	case parts[3] != "":
		return macro, ""
	}
	return parts[1], parts[2]
}

func parse(text string) *sourceFile {
	f := &sourceFile{text: text, code: blankLiterals(text), ends: map[string]int{}}
	start := len(text) - len(strings.TrimPrefix(text, "\ufeff"))
	inner, start := f.innerAttributes(start)
	f.allTests = slices.ContainsFunc(inner, meta.needsTest)
	f.block(start, len(text), "")
	f.ends[""] = len(text)
	return f
}

// block reads the items between two offsets. It does not look into functions or
// into the definitions of macros, where a #[test] is the product's own output.
func (f *sourceFile) block(from, to int, parent string) {
	const maxDepth = 16
	for {
		it := item{start: f.lineEnd(from, to), parent: parent}
		attributes, at := f.outerAttributes(from, &it)
		if at >= to {
			return
		}
		end, brace := f.itemEnd(at, to)
		it.end = f.lineEnd(end, to)
		it.head = strings.Join(strings.FieldsFunc(f.code[at:min(brace, end)], isBlank), " ")
		kind, name := kindOf(it.head)
		it.isTest = kind != "" && slices.ContainsFunc(attributes, meta.needsTest) ||
			kind == "fn" && slices.ContainsFunc(attributes, meta.marksTest)
		hasBody := brace < end && strings.Count(parent, "{") < maxDepth
		body := brace + 1
		if kind == "mod" && hasBody {
			attributes, body = f.innerAttributes(body)
			it.isTest = it.isTest || slices.ContainsFunc(attributes, meta.needsTest)
		}
		if kind == "mod" && brace >= end {
			it.module = name
		}
		closer := at + strings.LastIndex(f.code[at:end], "}")
		switch {
		case it.isTest, it.module != "":
			f.items = append(f.items, it)
		case hasBody && closer >= body && slices.Contains([]string{"mod", "impl", "trait", macro}, kind):
			f.block(body, closer, parent+it.head+"{")
			last := len(strings.TrimRight(f.code[:closer], blanks))
			if len(f.items) > 0 { // One that is left open runs up to closer.
				last = max(last, f.items[len(f.items)-1].end)
			}
			f.ends[parent+it.head+"{"] = f.lineEnd(last, closer)
		}
		from = end
	}
}

func isBlank(r rune) bool { return strings.ContainsRune(blanks, r) }

func (f *sourceFile) skipBlanks(at int) int {
	return len(f.code) - len(strings.TrimLeft(f.code[at:], blanks))
}

// lineEnd goes past the end of the line, unless more code follows on it.
func (f *sourceFile) lineEnd(at, to int) int {
	if at == 0 || f.code[at-1] == '\n' {
		return at
	}
	rest := strings.TrimLeft(f.code[at:to], " \t\r\x02")
	switch {
	case strings.HasPrefix(rest, "\n"):
		return to - len(rest) + 1
	case rest == "" && to == len(f.code):
		return to
	}
	return at
}

// attribute returns the offsets of what is between the brackets, if opener starts an attribute there.
func (f *sourceFile) attribute(at int, opener string) (start, end int, ok bool) {
	if !strings.HasPrefix(f.code[at:], opener) {
		return 0, 0, false
	}
	start = f.skipBlanks(at + len(opener))
	if !strings.HasPrefix(f.code[start:], "[") {
		return 0, 0, false
	}
	depth := 0
	for end = start; end < len(f.code); end++ {
		depth += nesting(f.code[end])
		if depth == 0 {
			return start + 1, end, true
		}
	}
	return 0, 0, false
}

// innerAttributes also passes over the module's doc comments. It returns where those end.
func (f *sourceFile) innerAttributes(from int) (attributes []meta, end int) {
	for {
		at := f.skipBlanks(from)
		if at < len(f.code) && f.code[at] == literalByte {
			from = len(f.code) - len(strings.TrimLeft(f.code[at:], string(literalByte)))
			continue
		}
		start, end, ok := f.attribute(at, "#!")
		if !ok {
			return attributes, from
		}
		attributes = append(attributes, parseMeta(f.code[start:end]))
		from = end + 1
	}
}

// outerAttributes sets it.file, and returns where the item itself starts.
func (f *sourceFile) outerAttributes(from int, it *item) (attributes []meta, at int) {
	for {
		at = f.skipBlanks(from)
		start, end, ok := f.attribute(at, "#")
		if !ok {
			return attributes, at
		}
		attributes = append(attributes, parseMeta(f.code[start:end]))
		if parts := pathAttribute.FindStringSubmatch(f.text[start:end]); parts != nil {
			it.file = parts[1]
		}
		from = end + 1
	}
}

func nesting(c byte) int {
	switch c {
	case '{', '(', '[':
		return 1
	case '}', ')', ']':
		return -1
	}
	return 0
}

// itemEnd goes past the semicolon or the closing brace that ends the item at the
// offset. brace is that of its body, or else to.
func (f *sourceFile) itemEnd(at, to int) (end, brace int) {
	const longestKeywords = 80
	kind, _ := kindOf(strings.Join(strings.FieldsFunc(f.code[at:min(to, at+longestKeywords)], isBlank), " "))
	needsSemicolon := slices.Contains([]string{"use", "const", "static", "type"}, kind)
	brace = to
	depth := 0
	for i := at; i < to; i++ {
		c := f.code[i]
		if c == '{' && depth == 0 && !needsSemicolon {
			brace = min(brace, i)
		}
		depth += nesting(c)
		if depth == 0 && (c == ';' || c == '}' && !needsSemicolon && !strings.HasPrefix(f.code[i+1:to], ";")) {
			return i + 1, brace
		}
	}
	return to, to
}

// holdsTests reports whether an item has tests to run, and is not only a helper of theirs.
func (f *sourceFile) holdsTests(it item) bool {
	for at := it.start; at < it.end; at++ {
		if start, end, ok := f.attribute(at, "#"); ok && parseMeta(f.code[start:end]).marksTest() {
			return true
		}
	}
	kind, name := kindOf(it.head)
	return kind == macro || kind == "mod" && (it.module != "" || name == "tests" || name == "test")
}
