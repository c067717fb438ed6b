package fairness

import (
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// beforeType is what stands before a brace that opens a type or a pattern, and no body.
var beforeType = regexp.MustCompile(`(?:[(:<|&,]|\b(?:struct|interface))\s*$`)

// signature collects a function's head. Agents are given it, so it has no body and no default value.
type signature struct {
	text  strings.Builder
	depth int
	// valueAt is the depth of the default value that is being left out, or zero.
	valueAt int
}

// signatureAt joins a function's lines up to its body.
func signatureAt(lines []line) string {
	var s signature
	for i, l := range lines {
		if l.op != gitdiff.OpDelete && (l.number == 0 && i > 0 || s.take(l) || s.depth <= 0) {
			break
		}
	}
	return strings.Join(strings.Fields(s.text.String()), " ")
}

// take adds a line to the head, and reports whether the head ends in it.
func (s *signature) take(l line) bool {
	texts := l.texts
	for rest := l.code + " "; rest != ""; {
		token := rest[:1]
		if strings.HasPrefix(rest, `""`) && len(texts) > 0 {
			token = `"` + texts[0] + `"`
			texts = texts[1:]
			rest = rest[1:]
		}
		rest = rest[1:]
		opensBody := token == "{" && s.valueAt == 0 && !beforeType.MatchString(s.text.String())
		endsHead := token == ";" || token == ":" && l.syntax().ColonOpensBody || token == "=" && rest[0] == '>'
		if opensBody || s.depth == 0 && endsHead {
			return true
		}
		if s.depth == s.valueAt && strings.Contains(",)]}", token) {
			s.valueAt = 0
		}
		if s.valueAt == 0 {
			s.text.WriteString(token)
		}
		switch {
		case strings.Contains("([{", token):
			s.depth++
		case strings.Contains(")]}", token):
			s.depth--
		case token == "=" && s.depth > 0 && s.valueAt == 0 && rest[0] != '>' && !l.syntax().NoDefaults:
			s.valueAt = s.depth
			s.text.WriteString(rest[:len(rest)-len(strings.TrimLeft(rest, " "))] + "...")
		}
	}
	return false
}
