package predictions

import (
	"fmt"
	"io"
	"sort"
)

// longestWord bounds a number or a literal.
const longestWord = 4096

// trimmer stands before the JSON decoder, which holds each token and the space before it
// in memory whole. It cuts long strings short, leaves one byte of each run of space, and
// knows the lines of what it passed on last.
type trimmer struct {
	source io.Reader
	// keep is the length up to which strings pass whole. A longer one stays longer than that.
	keep int64
	// failure is the error that ended the input, unless that was its end.
	failure error

	inString, inSpace bool
	// escape counts the bytes that are left of an escape. It is -1 just after the backslash.
	escape int
	// length is that of the string or word so far. An escape counts once.
	length int64

	passed int64
	// lines are where the lines of the latest read start. The first began before it.
	lines []lineStart
}

type lineStart struct {
	offset int64
	number int
}

func newTrimmer(source io.Reader, keep int64) *trimmer {
	return &trimmer{source: source, keep: keep, lines: []lineStart{{0, 1}}}
}

// lineAt gives the line of an offset in what was passed on.
func (t *trimmer) lineAt(offset int64) int {
	after := sort.Search(len(t.lines), func(i int) bool { return t.lines[i].offset > offset })
	return t.lines[max(after-1, 0)].number
}

func (t *trimmer) Read(p []byte) (int, error) {
	const most = 64 << 10 // This bounds the lines of one read.
	p = p[:min(len(p), most)]
	t.lines = append(t.lines[:0], t.lines[len(t.lines)-1])
	for t.failure == nil {
		n, err := t.source.Read(p)
		n = t.trim(p[:n])
		t.passed += int64(n)
		if err != nil && err != io.EOF {
			t.failure = err
		}
		if n > 0 || err != nil {
			return n, err
		}
	}
	return 0, t.failure
}

// trim works in place, and returns how many bytes are left.
func (t *trimmer) trim(p []byte) (n int) {
	for i := 0; i < len(p); i++ {
		if t.inString && t.escape == 0 {
			plain := plainLength(p[i:])
			kept := int(min(int64(plain), max(t.keep+1-t.length, 0)))
			n += copy(p[n:], p[i:i+kept])
			t.length += int64(plain)
			i += plain
			if i == len(p) {
				break
			}
		}
		var pass bool
		if t.inString {
			pass = t.special(p[i])
		} else {
			pass = t.between(p[i], t.passed+int64(n))
		}
		if pass {
			p[n] = p[i]
			n++
		}
	}
	return n
}

// plainLength counts the bytes at the start of a string's text that stand for themselves.
func plainLength(text []byte) int {
	for i, c := range text {
		if c == '"' || c == '\\' || c < ' ' {
			return i
		}
	}
	return len(text)
}

// special takes a byte of a string that is not plain, and reports whether to pass it on.
func (t *trimmer) special(c byte) bool {
	switch {
	case t.escape == -1 && c == 'u':
		t.escape = 4
	case t.escape == -1:
		t.escape = 0
	case t.escape > 0:
		t.escape--
	case c == '\\':
		t.escape = -1
		t.length++
	default: // The closing quote, or a control character for the decoder to refuse.
		t.inString = false
		t.length = 0
		return true
	}
	return t.length <= t.keep+1
}

// between takes a byte outside of strings, which would be passed on at the offset.
func (t *trimmer) between(c byte, offset int64) bool {
	wasSpace := t.inSpace
	t.inSpace = false
	switch c {
	case ' ', '\t', '\r', '\n':
		if c == '\n' {
			t.breakLine(offset)
		}
		t.inSpace = true
		t.length = 0
		return !wasSpace
	case '"', ',', ':', '[', ']', '{', '}':
		t.inString = c == '"'
		t.length = 0
	default:
		t.length++
		if t.length > longestWord && t.failure == nil {
			t.failure = fmt.Errorf("line %d: not JSON; %s", t.lineAt(offset), shape)
		}
	}
	return true
}

func (t *trimmer) breakLine(offset int64) {
	last := &t.lines[len(t.lines)-1]
	if last.offset == offset {
		last.number++
		return
	}
	t.lines = append(t.lines, lineStart{offset, last.number + 1})
}
