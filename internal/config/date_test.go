package config

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

var now = time.Date(2026, 5, 2, 1, 0, 0, 0, time.FixedZone("", 14*3600))

func TestParseDate(t *testing.T) {
	for text, want := range map[string]string{
		"2026-02-01":                "2026-02-01T00:00:00Z 2026-02-01T23:59:59Z",
		" 2026/2/1 ":                "2026-02-01T00:00:00Z 2026-02-01T23:59:59Z",
		"2028-02":                   "2028-02-01T00:00:00Z 2028-02-29T23:59:59Z",
		"2026-02-01T09:00:00+14:00": "2026-01-31T19:00:00Z 2026-01-31T19:00:00Z",
		"90d":                       "2026-01-31T00:00:00Z 2026-01-31T23:59:59Z",
		"01/02/2026":                "is ambiguous",
		"2026-02-01 09:00":          "has no time zone",
		"2026-02-30":                "is not a date",
		"yesterday":                 "is not a date",
	} {
		first, last, err := ParseDate(text, now)
		got := first.Format(time.RFC3339) + " " + last.Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestEachSpellingCoversItsInstant(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		instant := time.Unix(rapid.Int64Range(0, 1<<32).Draw(t, "seconds"), 0).UTC()
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "zone"))
		for _, text := range []string{instant.Format(time.DateOnly), instant.Format("2006-01"), instant.In(zone).Format(time.RFC3339)} {
			if first, last, err := ParseDate(text, now); err != nil || instant.Before(first) || instant.After(last) {
				t.Fatalf("%s gives %v to %v, %v", text, first, last, err)
			}
		}
	})
}
