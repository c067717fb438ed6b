package results

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var (
	// testPoint captures the indent, "not", the number, the name, a directive and its reason.
	testPoint = regexp.MustCompile(`^( *)(not )?ok\b *(\d*) *(?:- *)?((?:\\.|[^\\]|\\$)*?)(?:\s*#\s*((?i:skip|todo))\S*\s*(.*))?$`)
	tapPlan   = regexp.MustCompile(`^1\.\.(\d+)`)
	// timing is what some producers add to a name.
	timing   = regexp.MustCompile(`\s+# time=\S+$`)
	unescape = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

var errCutShort = errors.New("the tests ended early")

// TAP reads one stream or several in a row. A subtest's name starts with its parents' names.
// A stream that does not keep its plan gives the cases that it has, and an error to pass through [Fatal].
func TAP(r io.Reader, maxDepth int) ([]Case, error) {
	t := tapReader{maxDepth: maxDepth}
	lines := bufio.NewReaderSize(r, 1<<16)
	for {
		data, err := lines.ReadSlice('\n')
		line := strings.TrimRight(string(data), "\r\n")
		for errors.Is(err, bufio.ErrBufferFull) { // Such a long line is a test's own output.
			line = ""
			_, err = lines.ReadSlice('\n')
		}
		if err := t.takeLine(line); err != nil {
			return t.cases, err
		}
		switch {
		case errors.Is(err, io.EOF) && t.hasPlan && t.seen >= t.planned:
			return t.cases, nil
		case errors.Is(err, io.EOF):
			return t.cases, errCutShort
		case err != nil:
			return t.cases, err
		}
	}
}

type tapReader struct {
	maxDepth int
	cases    []Case
	// indents holds the indent of each case, or of its outermost parent that has been read.
	indents []int
	// planned and seen count the top-level tests of all streams. last is the number of this stream's latest.
	planned, seen, last int
	hasPlan, inYAML     bool
}

func (t *tapReader) takeLine(line string) error {
	point := testPoint.FindStringSubmatch(timing.ReplaceAllString(line, ""))
	plan := tapPlan.FindStringSubmatch(line)
	trimmed := strings.TrimSpace(line)
	switch {
	case t.inYAML && strings.HasPrefix(line, " "), trimmed == "---" && line != trimmed:
		t.inYAML = trimmed != "..."
	case strings.HasPrefix(line, "Bail out!"):
		return errCutShort
	case plan != nil:
		n, _ := strconv.Atoi(plan[1])
		if t.seen >= t.planned+n || t.seen == t.planned { // The plan ends a stream, or starts one.
			t.last = 0
		}
		t.planned += n
		t.hasPlan = true
	case point != nil:
		return t.takePoint(point)
	}
	return nil
}

// takePoint takes a match of testPoint.
func (t *tapReader) takePoint(point []string) error {
	indent := len(point[1])
	if indent > 4*t.maxDepth { // A level is four spaces.
		return tooDeep(t.maxDepth)
	}
	if indent == 0 {
		if number, err := strconv.Atoi(point[3]); err == nil && number != t.last+1 {
			return nil // A line whose number is out of turn is a test's own output.
		}
		t.seen++
		t.last++
	}
	c := Case{Name: cmp.Or(unescape.Replace(strings.TrimSpace(point[4])), point[3])}
	switch {
	case point[5] != "":
		c.Result = language.Result{Outcome: language.Skipped, Message: point[6]}
	case point[2] != "":
		c.Outcome = language.Failed
	default:
		c.Outcome = language.Passed
	}
	// Subtests are reported before their parent.
	for i := len(t.cases) - 1; i >= 0 && t.indents[i] > indent; i-- {
		t.cases[i].Name = c.Name + " > " + t.cases[i].Name
		t.indents[i] = indent
	}
	t.cases = append(t.cases, c)
	t.indents = append(t.indents, indent)
	t.inYAML = false
	return nil
}
