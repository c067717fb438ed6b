package language

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var release = regexp.MustCompile(`\d+(\.\d+)*`)

// Numbers returns the numbers of the first version in text.
func Numbers(text string) []int {
	var numbers []int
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
	for len(left) < len(right) {
		left = append(left, 0)
	}
	for len(right) < len(left) {
		right = append(right, 0)
	}
	return slices.Compare(left, right)
}

// Major is the first number of a version, or zero.
func Major(version string) int {
	if numbers := Numbers(version); len(numbers) > 0 {
		return numbers[0]
	}
	return 0
}

// Prefer tries the rules in order, and returns the first option that one accepts.
func Prefer[T any](options []T, rules ...func(T) bool) (chosen T, ok bool) {
	for _, accepts := range rules {
		if i := slices.IndexFunc(options, accepts); i >= 0 {
			return options[i], true
		}
	}
	return chosen, false
}
