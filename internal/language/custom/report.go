package custom

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/results"
)

// sighting is a case in a report. Its origin is the report's file and the suite around it.
type sighting struct {
	name, origin string
	language.Result
}

// sightings holds the origins of each name's cases, from the run that had most of them.
// Earlier reports are the only way to know which tests a command has.
type sightings map[string][]string

// identify numbers the cases of one name. A case keeps its number even in a run that lacks an earlier case.
func (s sightings) identify(found []sighting) []language.Entry {
	origins := map[string][]string{}
	for _, c := range found {
		origins[c.name] = append(origins[c.name], c.origin)
	}
	numbers := map[string][]int{}
	for name, now := range origins {
		if len(now) >= len(s[name]) {
			s[name] = now
		}
		numbers[name] = positions(now, s[name])
	}
	var entries []language.Entry
	for _, c := range found {
		id := c.name
		if n := numbers[c.name][0]; n > 1 {
			id = language.Marked(id, n)
		}
		numbers[c.name] = numbers[c.name][1:]
		entries = append(entries, language.Entry{ID: id, Result: c.Result})
	}
	return entries
}

// positions finds each of some in all, counting from one. If they are not all there
// in order, as when a report's name has the time in it, they are simply counted.
func positions(some, all []string) []int {
	var found []int
	next := 0
	for _, origin := range some {
		i := slices.Index(all[next:], origin)
		if i < 0 {
			return positions(some, some)
		}
		next += i + 1
		found = append(found, next)
	}
	return found
}

// missing returns the wanted units that earlier runs had, and of which this one lacks a whole report or suite.
func (s sightings) missing(found []sighting, selection language.Selection) []string {
	present := map[[2]string]bool{}
	counts := map[string]int{}
	for _, c := range found {
		present[[2]string{language.UnitOf(c.name), c.origin}] = true
		counts[c.name]++
	}
	var units []string
	wanted := selection.Wanted()
	for name, origins := range s {
		unit := language.UnitOf(name)
		isAbsent := func(origin string) bool { return !present[[2]string{unit, origin}] }
		isWanted := len(wanted) == 0 || slices.Contains(wanted, unit)
		if isWanted && counts[name] < len(origins) && slices.ContainsFunc(origins, isAbsent) {
			units = append(units, unit)
		}
	}
	return units
}

// readReport reads JUnit XML or TAP, whichever the text is.
func readReport(r io.Reader, maxDepth int) ([]results.Case, error) {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(512)
	if bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("<")) {
		return results.JUnit(buffered, maxDepth)
	}
	return results.TAP(buffered, maxDepth)
}
