package golang

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// blame fails the test that was running at a crash, and its parents, if no other
// test had begun. Otherwise the cause may be a parallel test, or a goroutine that
// an earlier one left behind, and the test is only a suspect. Where several were
// running, none is either.
func (p *eventParser) blame(name string, run *packageRun) {
	var running []string
	for _, test := range slices.Sorted(maps.Keys(run.open)) {
		if !run.open[test].paused {
			running = append(running, test)
			p.unfinished = append(p.unfinished, name+"::"+test)
			fmt.Fprintf(p.log, "--- UNFINISHED: %s\n%s", test, run.open[test].output)
		}
	}
	if len(running) == 0 {
		return
	}
	deepest := running[len(running)-1]
	unrelated := func(test string) bool { return !within(deepest, test) && !within(test, deepest) }
	switch {
	case slices.ContainsFunc(running, unrelated):
	case slices.ContainsFunc(run.started, unrelated):
		p.suspects = append(p.suspects, name+"::"+deepest)
	default:
		for _, test := range running {
			p.record(name, test, language.Failed, cmp.Or(cause(run.open[deepest].output), "the test binary ended"))
		}
	}
}

func keep(text, more string) string {
	if room := maxOutput - len(text); room < len(more) {
		return text + more[:room]
	}
	return text + more
}

var position = regexp.MustCompile(`^\S+\.go:\d+:`)

// cause picks the line of a test's output that best says why it ended as it
// did: the last that it logged itself, or else the first.
func cause(output string) (found string) {
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		message := strings.TrimSpace(position.ReplaceAllString(line, ""))
		if strings.HasPrefix(line, "panic: ") {
			return line
		} else if message != "" && !strings.HasPrefix(line, "--- ") && (found == "" || message != line) {
			found = message
		}
	}
	return found
}
