package results

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

var (
	testPoint = regexp.MustCompile(`^( *)(not )?ok\b *(\d*) *(?:- *)?((?:\\.|[^\\]|\\$)*?)(?:\s*#\s*((?i:skip|todo))\S*\s*(.*))?$`)
	tapPlan   = regexp.MustCompile(`^1\.\.(\d+)`)
	// timing is what some producers add to a name.
	timing   = regexp.MustCompile(`\s+# time=\S+$`)
	unescape = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

// ErrCutShort is the error for a TAP stream that did not keep its plan.
var ErrCutShort = errors.New("the tests ended early")

// TAP reads one stream or several in a row. A subtest's name starts with its
// parents'. A line whose number is out of turn is a test's own output.
func TAP(r io.Reader, maxDepth int) (cases []Case, err error) {
	var depths []int
	var planned, seen, last int
	var hasPlan, inYAML bool
	lines := bufio.NewReaderSize(r, 1<<16)
	for {
		data, err := lines.ReadSlice('\n')
		line := strings.TrimRight(string(data), "\r\n")
		for errors.Is(err, bufio.ErrBufferFull) {
			line = ""
			_, err = lines.ReadSlice('\n')
		}
		point := testPoint.FindStringSubmatch(timing.ReplaceAllString(line, ""))
		plan := tapPlan.FindStringSubmatch(line)
		trimmed := strings.TrimSpace(line)
		switch {
		case inYAML && strings.HasPrefix(line, " "), trimmed == "---" && line != trimmed:
			inYAML = trimmed != "..."
		case strings.HasPrefix(line, "Bail out!"):
			return cases, ErrCutShort
		case plan != nil:
			n, _ := strconv.Atoi(plan[1])
			if seen >= planned+n || seen == planned { // It ends a stream, or starts one.
				last = 0
			}
			planned = planned + n
			hasPlan = true
		case point != nil:
			depth := len(point[1])
			if depth > 4*maxDepth { // A level is four spaces.
				return cases, tooDeep(maxDepth)
			}
			if number, numberless := strconv.Atoi(point[3]); depth == 0 {
				if numberless == nil && number != last+1 {
					break
				}
				seen = seen + 1
				last = last + 1
			}
			c := pointCase(point)
			for i := len(cases) - 1; i >= 0 && depths[i] > depth; i-- {
				cases[i].Name = c.Name + " > " + cases[i].Name
				depths[i] = depth
			}
			cases = append(cases, c)
			depths = append(depths, depth)
			inYAML = false
		}
		if errors.Is(err, io.EOF) && hasPlan && seen >= planned {
			return cases, nil
		} else if errors.Is(err, io.EOF) {
			return cases, ErrCutShort
		} else if err != nil {
			return cases, err
		}
	}
}

func pointCase(point []string) Case {
	c := Case{Name: unescape.Replace(strings.TrimSpace(point[4])), Result: language.Result{Outcome: language.Passed}}
	if c.Name == "" {
		c.Name = point[3]
	}
	if point[5] != "" {
		c.Result = language.Result{Outcome: language.Skipped, Message: point[6]}
	} else if point[2] != "" {
		c.Outcome = language.Failed
	}
	return c
}
