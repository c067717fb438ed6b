package validate

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// address matches a pointer as Go and Python print it on a 64-bit system, and
	// the address of a Go function, which moves with any other patch.
	address = regexp.MustCompile(`0x(c0[0-9a-f]{8}|7f[0-9a-f]{10}|[1-9a-f][0-9a-f]{4,5}0)\b| at 0x[0-9a-f]+`)
	epoch   = regexp.MustCompile(`\d{10}`)
)

// unstableNames returns a check for ids that hold an address or a time near now.
// A random name shows itself by not coming back in the next run. These can
// stay the same through a validation, and still be different next week.
func unstableNames(now time.Time) func(id string) bool {
	var dates []string
	for offset := -1; offset <= 1; offset++ {
		for _, layout := range []string{"2006-01-02", "2006/01/02", "20060102", "01/02/2006", "02/01/2006", "2 Jan 2006", "Jan 2, 2006", "January 2, 2006"} {
			dates = append(dates, now.UTC().AddDate(0, 0, offset).Format(layout))
		}
	}
	return func(id string) bool {
		_, name, _ := strings.Cut(id, "::")
		name = strings.ReplaceAll(name, "_", " ") // As Go writes a space.
		for _, date := range dates {
			if strings.Contains(name, date) {
				return true
			}
		}
		for _, digits := range epoch.FindAllString(name, -1) {
			if seconds, _ := strconv.ParseInt(digits, 10, 64); now.Sub(time.Unix(seconds, 0)).Abs() < 48*time.Hour {
				return true
			}
		}
		return address.MatchString(name)
	}
}
