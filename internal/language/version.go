package language

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var release = regexp.MustCompile(`\d+(\.\d+)*`)

// Numbers returns those of the first version in text.
func Numbers(text string) (numbers []int) {
	for _, digits := range strings.FieldsFunc(release.FindString(text), func(r rune) bool { return r == '.' }) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	return numbers
}

// CompareVersions orders versions by their numbers alone.
func CompareVersions(a, b string) int {
	left := Numbers(a)
	right := Numbers(b)
	size := max(len(left), len(right))
	return slices.Compare(append(left, make([]int, size-len(left))...), append(right, make([]int, size-len(right))...))
}

// Major is the first number of a version, or zero.
func Major(version string) int { return append(Numbers(version), 0)[0] }
