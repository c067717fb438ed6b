package files

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// calendar reads the dates of one file.
type calendar struct {
	// dayFirst and monthFirst say that some date of the file can be read only in that order.
	dayFirst, monthFirst bool
}

var (
	// clock matches a time of day at the end of a date. [calendar.parse] names its groups.
	clock = regexp.MustCompile(`(?i)[t\s,]+(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*` +
		`(?:([ap])\.?m\.?)?\s*(?:(z|utc|gmt)|[a-z]{2,4}t)?\s*(?:([+-]\d\d?):?(\d\d)?)?$`)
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

// learn notes whether a date shows the order of day and month.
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

// parse takes a time without a zone, or with only a name such as CST, for UTC. latest is the
// last instant that the text could mean, in any zone and, if it has no time of day, at any
// time. Both are zero for empty text.
func (c calendar) parse(text string) (written, latest time.Time, err error) {
	const anyZone = 12 * time.Hour
	text = tidy(text)
	if text == "" {
		return written, latest, nil
	}
	if parts := epoch.FindStringSubmatch(text); parts != nil {
		written = time.Unix(int64(number(parts[1])), 0).UTC()
		return written, written, nil
	}
	if serial.MatchString(text) {
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		dayZero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		written = dayZero.Add(time.Duration(days * 24 * float64(time.Hour))).Round(time.Second)
		return written, written.Add(anyZone), nil
	}
	if written, err = c.day(clock.ReplaceAllString(text, "")); err != nil {
		return written, latest, fmt.Errorf("the date %.40q %w; write dates as 2026-02-01 09:30", text, err)
	}
	parts := clock.FindStringSubmatch(text)
	if parts == nil {
		return written, written.Add(24*time.Hour + anyZone), nil
	}
	const hours, minutes, seconds, amOrPM, utc, zoneHours, zoneMinutes = 1, 2, 3, 4, 5, 6, 7
	hour := number(parts[hours])
	if half := strings.ToLower(parts[amOrPM]); half != "" {
		hour = hour%12 + 12*strings.Index("ap", half)
	}
	offset := number(parts[zoneMinutes])
	if strings.HasPrefix(parts[zoneHours], "-") {
		offset = -offset
	}
	minute := (hour-number(parts[zoneHours]))*60 + number(parts[minutes]) - offset
	written = written.Add(time.Duration(minute*60+number(parts[seconds])) * time.Second)
	if parts[utc]+parts[zoneHours] == "" {
		return written, written.Add(anyZone), nil
	}
	return written, written, nil
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // An absent part is zero.
	return n
}

// day reads a date without a time of day.
func (c calendar) day(text string) (time.Time, error) {
	n, month := fields(text)
	switch {
	case month != 0 && len(n) == 2 && n[0] > 31:
		return validDate(n[0], month, n[1])
	case month != 0 && len(n) == 2:
		return validDate(n[1], month, n[0])
	case len(n) == 1 && n[0] > 19000000:
		return validDate(n[0]/10000, n[0]/100%100, n[0]%100)
	case len(n) != 3:
		return time.Time{}, errNoDate
	case n[0] > 31:
		return validDate(n[0], n[1], n[2])
	case c.monthFirst && !c.dayFirst:
		return validDate(n[2], n[0], n[1])
	case c.dayFirst && !c.monthFirst, n[0] == n[1], strings.Contains(text, "."):
		return validDate(n[2], n[1], n[0])
	}
	return time.Time{}, errors.New("is ambiguous: the day or the month may come first")
}

var errNoDate = errors.New("cannot be read")

func validDate(year, month, day int) (time.Time, error) {
	if year < 100 {
		year += 2000
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month || year > 9000 {
		return time.Time{}, errNoDate
	}
	return date, nil
}
