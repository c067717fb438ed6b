package files

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The keys under which an API's answer holds its issues: in a list, or further down.
var (
	listKeys = strings.Fields(`issues value workitems bugs stories items results data nodes edges`)
	pageKeys = strings.Fields(`data issues stories repository team project search`)
)

// jsonFile walks the lists and pages of a file, and holds one issue at a time.
type jsonFile struct {
	decoder *json.Decoder
	text    *compactLines
	kept    *collection
	// count and lists are the issues and the pages' lists so far, and depth the lists that are open.
	count, lists, depth int
	// hasBody says that some issue had a key for its body. An empty one is often left out.
	hasBody bool
	// keys and columns are those of the last issue, which the next is likely to share.
	keys    []string
	columns *columns
}

// readJSON reads one value or many, each an issue, a list or a page of them.
func readJSON(text *bufio.Reader, kept *collection) error {
	f := &jsonFile{text: &compactLines{source: text}, kept: kept}
	f.decoder = json.NewDecoder(f.text)
	for {
		err := f.value()
		_, malformed := errors.AsType[*json.SyntaxError](err)
		switch {
		case err == nil:
		case malformed, errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("line %d: %w; export the issues again", f.text.line, err)
		case !errors.Is(err, io.EOF):
			return err
		case f.count > 0 && !f.hasBody:
			return fmt.Errorf("no issue has a body among its keys (%.300s); export it too, under the key body or description",
				strings.Join(f.keys, ", "))
		default:
			return nil
		}
	}
}

// value reads an issue, a list or a page. It returns io.EOF only between values.
func (f *jsonFile) value() error {
	token, err := f.decoder.Token()
	if err != nil {
		return err
	}
	switch token {
	case json.Delim('['):
		err = f.list()
	case json.Delim('{'):
		err = f.object(0)
	default:
		return fmt.Errorf("line %d: %.40v is no issue; export the issues again", f.text.line, token)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// list reads up to its closing bracket. `gh api --slurp` writes a list of pages.
func (f *jsonFile) list() error {
	const maxDepth = 8
	f.depth++
	if f.depth > maxDepth {
		return fmt.Errorf("line %d: lists are nested as in no export of issues", f.text.line)
	}
	for f.decoder.More() {
		if err := f.value(); err != nil {
			return err
		}
	}
	f.depth--
	_, err := f.decoder.Token()
	return err
}

// object reads up to its closing brace. It is an issue unless it holds a list of
// them, or lies depth objects down on the way to such a list.
func (f *jsonFile) object(depth int) error {
	const maxDepth = 4
	var issue record
	lists := f.lists
	if depth == 0 {
		f.text.size = 0
	}
	for f.decoder.More() {
		token, err := f.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		name := strings.ToLower(key)
		var opener byte
		if depth < maxDepth && (slices.Contains(listKeys, name) || slices.Contains(pageKeys, name)) && !issue.hasTitle() {
			opener = f.nextOpener()
		}
		switch {
		case opener == '[' && slices.Contains(listKeys, name):
			f.lists++
			err = f.value()
		case opener == '{' && slices.Contains(pageKeys, name):
			_, err = f.decoder.Token()
			if err == nil {
				err = f.object(depth + 1)
			}
		default:
			var value json.RawMessage
			err = f.decoder.Decode(&value)
			issue.set(key, value)
		}
		if err != nil {
			return err
		}
	}
	if _, err := f.decoder.Token(); err != nil {
		return err
	}
	if depth > 0 || f.lists > lists && !issue.hasTitle() {
		return nil
	}
	return f.add(issue)
}

// nextOpener returns the first byte of the value that follows a key.
func (f *jsonFile) nextOpener() byte {
	const enough = len(` : [`)
	ahead, _ := io.ReadAll(io.LimitReader(f.decoder.Buffered(), int64(enough)))
	more, _ := f.text.source.Peek(256)
	if rest := strings.TrimLeft(string(ahead)+string(more), " \t\n:"); rest != "" {
		return rest[0]
	}
	return 0
}

func (f *jsonFile) add(issue record) error {
	f.count++
	place := fmt.Sprintf("issue %d", f.count)
	if err := issue.flatten(); err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	if issue.has("pull_request") {
		f.count--
		return nil
	}
	if f.columns == nil || !slices.Equal(f.keys, issue.keys) {
		f.keys = issue.keys
		f.columns = newColumns(issue.keys)
	}
	r := row{f.columns, issue.text}
	f.hasBody = f.hasBody || r.hasBody() || r.fromBugzilla() && r.has("comments")
	if err := f.kept.add(r, func() (draft, error) { return issue.draft(r, place) }); err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	return nil
}

// compactLines stands between a file and a JSON decoder. The decoder buffers a whole value
// and the white space before it, and knows no line numbers. So this reader drops repeated
// white space, bounds the size of one issue, and returns at most one line from each Read.
type compactLines struct {
	source *bufio.Reader
	// line is that of the last byte given, and ended counts the line ends so far.
	line, ended int
	// size counts the bytes given since the last issue began.
	size                        int
	inString, escaped, wasSpace bool
}

func (c *compactLines) Read(p []byte) (int, error) {
	if c.size > maxIssue {
		return 0, errIssueTooLarge
	}
	n := 0
	for n < len(p) {
		b, err := c.source.ReadByte()
		if err != nil {
			return n, err
		}
		if c.keeps(b) {
			p[n] = b
			n++
			c.size++
			c.line = c.ended + 1
		}
		if b == '\n' {
			c.ended++
			if n > 0 {
				break
			}
		}
	}
	return n, nil
}

func (c *compactLines) keeps(b byte) bool {
	isSpace := !c.inString && (b == ' ' || b == '\t' || b == '\n')
	repeats := isSpace && c.wasSpace
	c.wasSpace = isSpace
	if b == '"' && !c.escaped {
		c.inString = !c.inString
	}
	c.escaped = b == '\\' && !c.escaped
	return !repeats
}
