package stats

import (
	"fmt"
	"math"
)

// Count spells a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Percent spells a share from 0 to 1.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Points spells a difference of shares in percentage points, with its sign.
func Points(difference float64) string {
	if points := math.Round(100 * difference); points != 0 {
		return fmt.Sprintf("%+.0f", points)
	}
	return "0"
}
