package files

import "bufio"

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
