package fairness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/task"
)

// Hunk is a part of a fix that changes code, and not only comments.
type Hunk struct {
	// File and Line are where it starts after the fix, and Text is its first changed line.
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Tested says that a listed test does not pass without it.
	Tested bool `json:"tested"`
	// Without is the rest of the fix.
	Without string `json:"-"`
}

// Hunks lists the hunks of a patch that git has made. If there are more than most, it picks that many evenly.
func Hunks(patch string, most int) []Hunk {
	var hunks []Hunk
	files := splitBefore(patch, "diff --git ")
	for i, file := range files {
		parts := splitBefore(file, "@@ ")
		for k := 1; k < len(parts); k++ {
			first, ok := firstCode(read(parts[0]+parts[k], isSource))
			if !ok {
				continue
			}
			rest := slices.Concat(parts[:k], parts[k+1:])
			if len(rest) == 1 {
				rest = nil
			}
			without := strings.Join(slices.Concat(files[:i], rest, files[i+1:]), "")
			hunks = append(hunks, Hunk{File: first.file, Line: first.number, Text: strings.TrimSpace(first.text), Without: without})
		}
	}
	if len(hunks) <= most {
		return hunks
	}
	picked := make([]Hunk, most)
	for i := range picked {
		picked[i] = hunks[i*len(hunks)/most]
	}
	return picked
}

// splitBefore cuts text ahead of each line that starts with a mark. No line of a hunk can.
func splitBefore(text, mark string) []string {
	var parts []string
	for {
		end := strings.Index(text, "\n"+mark) + 1
		if end == 0 {
			return append(parts, text)
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
}

// firstCode returns a hunk's first added line of code, or else its first deleted one.
// changes is false if the code is the same on both sides.
func firstCode(c change) (first line, changes bool) {
	var sides [3]strings.Builder
	for _, l := range c.lines {
		if l.op == gitdiff.OpContext || l.isProse || strings.TrimSpace(l.bare) == "" {
			continue
		}
		sides[l.op].WriteString(strings.TrimRight(l.bare, " \t") + "\n")
		if first.file == "" || first.op == gitdiff.OpDelete && l.op == gitdiff.OpAdd {
			first = l
		}
	}
	return first, sides[gitdiff.OpAdd].String() != sides[gitdiff.OpDelete].String() || moves(c)
}

// moves reports whether code goes from one side of other code to the other.
func moves(c change) bool {
	var order [3][]string
	for _, l := range c.lines {
		for _, op := range []gitdiff.LineOp{gitdiff.OpAdd, gitdiff.OpDelete} {
			if code := strings.TrimSpace(l.code); code != "" && (l.op == op || l.op == gitdiff.OpContext) {
				order[op] = append(order[op], code)
			}
		}
	}
	return !slices.Equal(order[gitdiff.OpAdd], order[gitdiff.OpDelete])
}

// WithHunks returns the task with what undoing each of its hunks has shown.
func WithHunks(t task.Task, hunks []Hunk) task.Task {
	t.Unflag(task.FlagWeakTests)
	evidence := t.ReadEvidence()
	tested := 0
	for _, h := range hunks {
		if h.Tested {
			tested++
		} else {
			evidence = append(evidence, task.Evidence{
				Flag: task.FlagWeakTests, File: h.File, Line: h.Line, Text: clip(h.Text),
				Why: "the listed tests pass without this hunk of the fix",
			})
		}
	}
	t.TestedHunks = fmt.Sprintf("%d/%d", tested, len(hunks))
	t.SetEvidence(evidence)
	return t
}
