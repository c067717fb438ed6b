package transcript

import "io"

// maxText bounds one string of a transcript, such as a command's output.
const maxText = 4 << 20

// squeezer passes JSON on without its runs of white space, and without the part of
// any string past [maxText]. A decoder would hold both in memory whole.
type squeezer struct {
	io.Reader
	// cut counts the strings that were too long.
	cut int

	last               byte
	inString, dropping bool
	// length is that of the string so far, and escape counts the bytes that its last escape still lacks.
	length, escape int
}

func (s *squeezer) Read(p []byte) (int, error) {
	for {
		n, err := s.Reader.Read(p)
		kept := 0
		for _, b := range p[:n] {
			if s.keeps(b) {
				p[kept] = b
				kept++
			}
		}
		if kept > 0 || n == 0 || err != nil {
			return kept, err
		}
	}
}

func (s *squeezer) keeps(b byte) bool {
	last := s.last
	if !s.inString || b == '\n' { // No string holds a line break, so a stray quote ends with its line.
		isSpace := b == ' ' || b == '\t' || b == '\n' || b == '\r'
		if isSpace && (last == '\n' || last == ' ' && b != '\n') {
			return false
		}
		*s = squeezer{Reader: s.Reader, cut: s.cut, last: b, inString: b == '"'}
		if isSpace && b != '\n' {
			s.last = ' '
		}
		return true
	}
	s.last = b
	s.length++
	if s.escape == 0 && b == '"' {
		s.inString = false
		return true
	}
	if s.escape == 0 && s.length > maxText && !s.dropping {
		s.dropping = true
		s.cut++
	}
	switch {
	case s.escape == 1 && last == '\\' && b == 'u':
		s.escape = len("0000")
	case s.escape > 0:
		s.escape--
	case b == '\\':
		s.escape = 1
	}
	return !s.dropping
}
