package issuefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// calendar reads the dates of one file.
type calendar struct {
	// These say that a date of the file can be read in that order alone.
	dayFirst, monthFirst bool
}

var (
	clock = regexp.MustCompile(`(?i)[t\s,]+(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(?:(z|utc|gmt)|[a-z]{2,4}t)?\s*(?:([+-]\d\d?):?(\d\d)?)?$`)
	// zoneName is how JavaScript ends a date, and yearLast how Java and date(1) do.
	zoneName = regexp.MustCompile(`\s*\([^()]*\)$`)
	yearLast = regexp.MustCompile(`^(.*) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$`)
	// twoFirst finds the dates that can show the order of day and month.
	twoFirst = regexp.MustCompile(`^\D*(\d\d?)\D+(\d\d?)\D`)
	part     = regexp.MustCompile(`\d+|\pL+`)
	// serial is a spreadsheet's count of days, and epoch seconds or milliseconds.
	serial = regexp.MustCompile(`^[3-6]\d{4}(?:[.,]\d+)?$`)
	epoch  = regexp.MustCompile(`^(\d{10})(?:\d{3})?$`)
	spaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")
)

// months holds the starts of their names in English, German, French, Spanish,
// Portuguese, Italian and Dutch.
var months = [12]string{
	"jan ene gen", "feb fév fev", "mar mär mrz mrt maa", "apr avr abr", "may mai mag mei", "jun juin giu",
	"jul juil lug", "aug aoû aou ago", "sep set", "oct okt out ott", "nov", "dec dez déc dic",
}

func monthOf(word string) int {
	for i, names := range months {
		for name := range strings.FieldsSeq(names) {
			if strings.HasPrefix(strings.ToLower(word), name) {
				return i + 1
			}
		}
	}
	return 0
}

// fields returns the numbers of a date, and its month if that is a name. The last
// name counts, as a weekday's can look like one.
func fields(date string) (numbers []int, month int) {
	for _, word := range part.FindAllString(date, -1) {
		if n, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, n)
		} else {
			month = cmp.Or(monthOf(word), month)
		}
	}
	return numbers, month
}

// tidy puts the time of day last, where clock looks for it.
func tidy(text string) string {
	text = zoneName.ReplaceAllString(strings.TrimSpace(spaces.Replace(text)), "")
	return yearLast.ReplaceAllString(text, "$1 $3 $2")
}

func (c *calendar) learn(text string) {
	first := twoFirst.FindStringSubmatch(text)
	if first == nil {
		return
	}
	dayFirst := c.dayFirst || number(first[1]) > 12
	monthFirst := c.monthFirst || number(first[2]) > 12
	if dayFirst == c.dayFirst && monthFirst == c.monthFirst {
		return
	}
	if n, month := fields(clock.ReplaceAllString(tidy(text), "")); len(n) == 3 && month == 0 {
		c.dayFirst = dayFirst
		c.monthFirst = monthFirst
	}
}

// parse reads a time without a zone, or with only a name such as CST, as UTC.
// latest allows for any zone, and for
// any time of a day that has none. Both are zero for empty text.
func (c calendar) parse(text string) (written, latest time.Time, err error) {
	const anyZone = 12 * time.Hour
	text = tidy(text)
	if text == "" {
		return written, latest, nil
	} else if parts := epoch.FindStringSubmatch(text); parts != nil {
		written = time.Unix(int64(number(parts[1])), 0).UTC()
		return written, written, nil
	} else if serial.MatchString(text) {
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		written = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(days * 24 * float64(time.Hour))).Round(time.Second)
		return written, written.Add(anyZone), nil
	}
	if written, err = c.day(clock.ReplaceAllString(text, "")); err != nil {
		return written, latest, fmt.Errorf("the date %.40q %w; write dates as 2026-02-01 09:30", text, err)
	}
	parts := clock.FindStringSubmatch(text)
	if parts == nil {
		return written, written.Add(24*time.Hour + anyZone), nil
	}
	hour := number(parts[1])
	if half := strings.ToLower(parts[4]); half != "" {
		hour = hour%12 + 12*strings.Index("ap", half)
	}
	offset := number(parts[7])
	if strings.HasPrefix(parts[6], "-") {
		offset = -offset
	}
	written = written.Add(time.Duration((hour-number(parts[6]))*3600+(number(parts[2])-offset)*60+number(parts[3])) * time.Second)
	if parts[5]+parts[6] == "" {
		return written, written.Add(anyZone), nil
	}
	return written, written, nil
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // An absent part is zero.
	return n
}

func (c calendar) day(text string) (time.Time, error) {
	var year, day int
	n, month := fields(text)
	switch {
	case month != 0 && len(n) == 2 && n[0] > 31:
		year = n[0]
		day = n[1]
	case month != 0 && len(n) == 2:
		year = n[1]
		day = n[0]
	case len(n) == 1 && n[0] > 19000000:
		year = n[0] / 10000
		month = n[0] / 100 % 100
		day = n[0] % 100
	case len(n) != 3:
	case n[0] > 31:
		year = n[0]
		month = n[1]
		day = n[2]
	case c.monthFirst && !c.dayFirst:
		year = n[2]
		month = n[0]
		day = n[1]
	case c.dayFirst && !c.monthFirst, n[0] == n[1], strings.Contains(text, "."):
		year = n[2]
		month = n[1]
		day = n[0]
	default:
		return time.Time{}, fmt.Errorf("is ambiguous: the day or the month may come first")
	}
	if year < 100 {
		year += 2000
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month || year > 9000 {
		return time.Time{}, fmt.Errorf("cannot be read")
	}
	return date, nil
}
