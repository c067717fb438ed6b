package config

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/fixmine/fixmine/internal/usage"
)

var (
	daysAgo = regexp.MustCompile(`^(\d{1,5})d$`)
	// With the year first, no convention puts the day before the month.
	yearFirst = regexp.MustCompile(`^(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})$`)
	zoneless  = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	ambiguous = regexp.MustCompile(`^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}$`)
)

// ParseDate returns the first and the last second that text covers: a day or a
// month in UTC, an RFC 3339 instant, or the day that lies a number of days back.
func ParseDate(text string, now time.Time) (first, last time.Time, err error) {
	text = strings.TrimSpace(text)
	if match := daysAgo.FindStringSubmatch(text); match != nil {
		days, _ := strconv.Atoi(match[1])
		text = now.UTC().AddDate(0, 0, -days).Format(time.DateOnly)
	}
	if day, err := time.Parse("2006-1-2", yearFirst.ReplaceAllString(text, "$1-$2-$3")); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-time.Second), nil
	}
	if month, err := time.Parse("2006-01", text); err == nil {
		return month, month.AddDate(0, 1, 0).Add(-time.Second), nil
	}
	// RFC 3339 allows lower case, and a space for the T.
	if instant, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
		instant = instant.UTC().Truncate(time.Second)
		if instant.Year() >= 0 && instant.Year() <= 9999 {
			return instant, instant, nil
		}
	}
	const forms = "write 2026-02-01, 2026-02, 2026-02-01T09:00:00Z or 90d"
	if ambiguous.MatchString(text) {
		return first, last, usage.Errorf("%q is ambiguous: the day or the month may come first; %s", text, forms)
	}
	if zoneless.MatchString(text) {
		return first, last, usage.Errorf("%q has no time zone; %s", text, forms)
	}
	return first, last, usage.Errorf("%q is not a date; %s", text, forms)
}

// ParseTimeout reads a time limit such as 90s or 15m into seconds.
func ParseTimeout(text string) (float64, error) {
	limit, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || limit <= 0 {
		return 0, usage.Errorf("%q is not a time limit; write a number and a unit, such as 90s or 15m", text)
	}
	return limit.Seconds(), nil
}

func checkDate(text string) error {
	_, _, err := ParseDate(text, time.Now())
	return err
}
