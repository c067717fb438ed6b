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

// row is a line of a diff, with the evidence that points at it.
type row struct {
	Class  string
	Number int
	Tokens []token
	Flags  []task.Evidence
}

type token struct{ Class, Text string }

var (
	// The CSS classes of lines and of tokens.
	lineClasses  = map[gitdiff.LineOp]string{gitdiff.OpAdd: "add", gitdiff.OpDelete: "del"}
	tokenClasses = map[chroma.TokenType]string{chroma.Keyword: "k", chroma.Literal: "s", chroma.Comment: "c"}

	withoutLineEnds = strings.NewReplacer("\r", "", "\n", "")
)

func highlight(patch string, evidence []task.Evidence) []file {
	parsed, _, _ := gitdiff.Parse(strings.NewReader(patch)) // What does not parse is not shown.
	var files []file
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
				text.WriteString(withoutLineEnds.Replace(line.Line) + "\n")
			}
			room -= text.Len()
			if room < 0 {
				f.Remark = "too long to show whole; `fixmine show` prints it"
				break
			}
			f.addHunk(hunk, tokenize(lexer, text.String()), evidence)
		}
		files = append(files, f)
	}
	return files
}

func (f *file) addHunk(hunk *gitdiff.TextFragment, tokens [][]token, evidence []task.Evidence) {
	f.Rows = append(f.Rows, row{Class: "hunk", Tokens: []token{{Text: "⋯ " + hunk.Comment}}})
	number := int(hunk.NewPosition)
	isElsewhere := func(e task.Evidence) bool { return e.File != f.Name || e.Line != number }
	for i, line := range hunk.Lines {
		r := row{Class: lineClasses[line.Op], Tokens: tokens[i]}
		if line.Op != gitdiff.OpDelete {
			r.Flags = slices.DeleteFunc(slices.Clone(evidence), isElsewhere)
			r.Number = number
			number++
		}
		f.Rows = append(f.Rows, r)
	}
}

// tokenize returns the tokens of each line. They have no class if the lexer is nil or loses lines.
func tokenize(lexer chroma.Lexer, text string) [][]token {
	var lines [][]token
	if tokens, err := chroma.Tokenise(cmp.Or(lexer, lexers.Fallback), nil, text); err == nil {
		for _, line := range chroma.SplitTokensIntoLines(tokens) {
			var own []token
			for _, t := range line {
				own = append(own, token{tokenClasses[t.Type.Category()], strings.TrimSuffix(t.Value, "\n")})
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
