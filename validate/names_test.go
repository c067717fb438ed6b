package validate

import (
	"testing"
	"time"
)

func TestUnstableNames(t *testing.T) {
	names := newNames(time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), func() map[string]string {
		return map[string]string{
			"clock.py": "# Copyright 2027\nYEAR = date.today().year\nKNOWN = ['2026-01-31', 1999]\ndef test_rates_of_2026(): pass\n",
			"fixed.py": "YEARS = [2026, 2027]\n",
			"p":        "year := thisYear()",
		}
	})
	for id, want := range map[string]bool{
		"p::TestAt/2026-03-04":                     true,
		"p::TestAt/Mar_3,_2026":                    true,
		"p::TestAt/1772582400":                     true,
		"p::TestPointer/0xc000012345":              true,
		"t.py::test[<Thing at 0x55d0c0ffee>]":      true,
		"clock.py::test_year[2026]":                true,
		"clock.py::test_year[2027]":                true,
		"clock.py::test_notice[1999-2026]":         true,
		"clock.py::test_adult[2008]":               true,
		"clock.py::test_due[2026-04-03]":           true,
		"clock.py::test_month[202603]":             true,
		"clock.py::test_month[March]":              true,
		"p::TestYear/in_2026":                      true,
		"clock.py::test_due[2026-01-31]":           false,
		"clock.py::test_year[1999]":                false,
		"clock.py::test_rates_of_2026":             false,
		"clock.py::test_port[52026]":               false,
		"fixed.py::test_year[2026]":                false,
		"fixed.py::test_month[March]":              false,
		"p::TestAt/2020-01-01":                     false,
		"p::TestAt/1234567890":                     false,
		"p::TestHex/0xff":                          false,
		"migrations/2026-03-04/test_x.py::test_up": false,
	} {
		if names.unstable(id) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
