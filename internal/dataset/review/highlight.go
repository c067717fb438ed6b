package review

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/task"
)

// maxShown bounds the bytes that are shown of one patch.
const maxShown = 300 << 10

type file struct {
	Name, Remark string
	Rows         []row
}

// row is a line of a diff, with the evidence that stands at it.
type row struct {
	Class  string
	Number int
	Tokens []token
	Flags  []task.Evidence
}

type token struct{ Class, Text string }

func highlight(patch string, evidence []task.Evidence) (files []file) {
	parsed, _, _ := gitdiff.Parse(strings.NewReader(patch)) // What does not parse is not shown.
	room := maxShown
	for _, p := range parsed {
		f := file{Name: cmp.Or(p.NewName, p.OldName)}
		if p.IsBinary {
			f.Remark = "binary"
		}
		lexer := lexers.Match(path.Base(f.Name))
		for _, hunk := range p.TextFragments {
			var text strings.Builder
			for _, line := range hunk.Lines {
				text.WriteString(strings.NewReplacer("\r", "", "\n", "").Replace(line.Line) + "\n")
			}
			if room -= text.Len(); room < 0 {
				f.Remark = "too long to show whole; `fixmine show` prints it"
				break
			}
			f.Rows = append(f.Rows, row{Class: "hunk", Tokens: []token{{Text: "⋯ " + hunk.Comment}}})
			number := int(hunk.NewPosition)
			tokens := tokenize(lexer, text.String())
			for i, line := range hunk.Lines {
				r := row{Class: map[gitdiff.LineOp]string{gitdiff.OpAdd: "add", gitdiff.OpDelete: "del"}[line.Op], Tokens: tokens[i]}
				if line.Op != gitdiff.OpDelete {
					r.Flags = slices.DeleteFunc(slices.Clone(evidence), func(e task.Evidence) bool { return e.File != f.Name || e.Line != number })
					r.Number = number
					number = number + 1
				}
				f.Rows = append(f.Rows, r)
			}
		}
		files = append(files, f)
	}
	return files
}

var classes = map[chroma.TokenType]string{chroma.Keyword: "k", chroma.Literal: "s", chroma.Comment: "c"}

// tokenize gives each line of the text, plain where the lexer is nil or loses track.
func tokenize(lexer chroma.Lexer, text string) (lines [][]token) {
	if tokens, err := chroma.Tokenise(cmp.Or(lexer, lexers.Fallback), nil, text); err == nil {
		for _, line := range chroma.SplitTokensIntoLines(tokens) {
			var own []token
			for _, t := range line {
				own = append(own, token{classes[t.Type.Category()], strings.TrimSuffix(t.Value, "\n")})
			}
			lines = append(lines, own)
		}
	}
	if len(lines) < strings.Count(text, "\n") {
		lines = nil
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, []token{{Text: line}})
		}
	}
	return lines
}
