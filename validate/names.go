package validate

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	// address matches a pointer as Go and Python print it on a 64-bit system, and
	// the address of a Go function, which moves with any other patch.
	address = regexp.MustCompile(`0x(c0[0-9a-f]{8}|7f[0-9a-f]{10}|[1-9a-f][0-9a-f]{4,5}0)\b| at 0x[0-9a-f]+`)
	epoch   = regexp.MustCompile(`\d{10}`)
	// dated matches a year with the rest of its date, if any. The group is the year.
	dated = regexp.MustCompile(
		`(?:^|\D)((?:\d\d?[-/.]){0,2}((?:19|20)\d\d)(?:(?:[-/.]\d\d?){1,2}|[01]\d(?:[0-3]\d)?)?)(?:$|\D)`)
	// clockCall matches how the languages ask for the time.
	clockCall = regexp.MustCompile(
		`(?i)\b(?:today|(?:utc)?now|localtime|gmtime|currentTimeMillis|Calendar\.getInstance|strtotime)\(|` +
			`\bnew Date(?:Time\w*)?\(\)|\btime\(\)|\b(?:date|strftime)\(["']|\bdate ["']?\+`)
	commentLine = regexp.MustCompile(`(?m)^\s*(?:#[^\[]|//|/?\*).*$`)
	word        = regexp.MustCompile(`\w+`)
)

var dayLayouts = []string{
	"2006-01-02", "2006/01/02", "20060102", "01/02/2006", "02/01/2006", "2 Jan 2006", "Jan 2, 2006", "January 2, 2006",
}

// names finds test ids that hold a memory address or a value from the clock. Such an id can stay the same
// through a validation and change later. A random id needs no rule, since it does not come back in the next run.
type names struct {
	now time.Time
	// days spells the days around now.
	days []string
	// sources gives the code of the tests, by unit.
	sources func() map[string]string
	// clocks holds whether a unit's code reads the clock, once that was asked.
	clocks map[string]bool
}

func newNames(now time.Time, sources func() map[string]string) names {
	n := names{now: now.UTC(), clocks: map[string]bool{}}
	for offset := -1; offset <= 1; offset++ {
		for _, layout := range dayLayouts {
			n.days = append(n.days, n.now.AddDate(0, 0, offset).Format(layout))
		}
	}
	n.sources = sync.OnceValue(func() map[string]string {
		code := map[string]string{}
		for unit, text := range sources() {
			code[unit] = commentLine.ReplaceAllString(text, "")
		}
		return code
	})
	return n
}

func (n names) unstable(id string) bool {
	unit, name, _ := strings.Cut(id, "::")
	spaced := strings.ReplaceAll(name, "_", " ") // As Go writes a space.
	for _, day := range n.days {
		if strings.Contains(spaced, day) {
			return true
		}
	}
	for _, digits := range epoch.FindAllString(name, -1) {
		if seconds, _ := strconv.ParseInt(digits, 10, 64); n.now.Sub(time.Unix(seconds, 0)).Abs() < 48*time.Hour {
			return true
		}
	}
	return address.MatchString(spaced) || n.hasComputedYear(unit, name) || n.hasComputedMonthOrDay(unit, spaced)
}

// code returns that of the unit's tests, or of all tests where the language cannot tell.
func (n names) code(unit string) string {
	if text, known := n.sources()[unit]; known {
		return text
	}
	return n.sources()[""]
}

func (n names) readsClock(unit string) bool {
	if _, known := n.clocks[unit]; !known {
		n.clocks[unit] = clockCall.MatchString(n.code(unit))
	}
	return n.clocks[unit]
}

// hasComputedYear tells a year that comes from the clock from one that the test's code spells out.
func (n names) hasComputedYear(unit, name string) bool {
	rest := n.withoutIdentifiers(name)
	for at := dated.FindStringSubmatchIndex(rest); at != nil; at = dated.FindStringSubmatchIndex(rest) {
		date := rest[at[2]:at[3]]
		year := rest[at[4]:at[5]]
		rest = rest[at[3]:] // One dash may end a date and start the next, as in 2020-2026.
		number, _ := strconv.Atoi(year)
		near := number >= n.now.Year()-1 && number <= n.now.Year()+1
		code := n.code(unit)
		clock := n.readsClock(unit)
		switch {
		case !strings.Contains(code, year):
			// A helper may read the clock, and a test may count years from now.
			if near || clock {
				return true
			}
		case near && clock && (date == year || !strings.Contains(code, date)):
			return true
		}
	}
	return false
}

// withoutIdentifiers blanks out the words that stand in some test's code, such as test_rates_of_2026.
func (n names) withoutIdentifiers(name string) string {
	return word.ReplaceAllStringFunc(name, func(w string) string {
		if !dated.MatchString(w) || strings.Trim(w, "0123456789") == "" {
			return w
		}
		for _, code := range n.sources() {
			if strings.Contains(code, w) {
				return " "
			}
		}
		return w
	})
}

func (n names) hasComputedMonthOrDay(unit, name string) bool {
	for _, today := range []string{n.now.Month().String(), n.now.Weekday().String()} {
		if strings.Contains(name, today) && !strings.Contains(n.code(unit), today) && n.readsClock(unit) {
			return true
		}
	}
	return false
}
