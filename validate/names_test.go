package validate

import (
	"testing"
	"time"
)

func TestUnstableNames(t *testing.T) {
	unstable := unstableNames(time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC))
	for id, want := range map[string]bool{
		"p::TestAt/2026-03-04":                     true,
		"p::TestAt/Mar_3,_2026":                    true,
		"p::TestAt/1772582400":                     true,
		"p::TestPointer/0xc000012345":              true,
		"t.py::test[<Thing at 0x55d0c0ffee>]":      true,
		"p::TestAt/2020-01-01":                     false,
		"p::TestAt/1234567890":                     false,
		"p::TestHex/0xff":                          false,
		"migrations/2026-03-04/test_x.py::test_up": false,
	} {
		if unstable(id) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
