package python

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// clause captures an operator, the release numbers and a wildcard.
var clause = regexp.MustCompile(`(===?|!=|<=|>=|~=|<|>|\^|~)?\s*(\d+(?:\.\d+)*)(\.\*)?(?:[.-]?[a-z]+\.?\d*)*(?:\+[a-z0-9.]+)?`)

// satisfies reports whether a Python version meets a constraint, in the syntax
// of PEP 440 or of Poetry.
func satisfies(version, constraint string) bool {
	unmet := func(match []string) bool { return !meetsClause(version, match[1], match[2]) }
	for _, alternative := range alternatives(constraint) {
		if !slices.ContainsFunc(clause.FindAllStringSubmatch(alternative, -1), unmet) {
			return true
		}
	}
	return constraint == ""
}

// alternatives splits at Poetry's "||" or "|", which bind less tightly than a comma.
func alternatives(constraint string) []string {
	return strings.FieldsFunc(constraint, func(r rune) bool { return r == '|' })
}

// meetsClause reads "==3.11" and "<=3.11" as covering every 3.11 release, which
// is what a project means by them.
func meetsClause(version, operator, bound string) bool {
	have := language.Numbers(version)
	want := language.Numbers(bound)
	shares := func(n int) bool { return slices.Equal(have[:min(n, len(have))], want[:min(n, len(want))]) }
	order := language.CompareVersions(version, bound)
	switch operator {
	case ">=":
		return order >= 0
	case ">":
		return order > 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0 || shares(len(want))
	case "!=":
		return !shares(len(want))
	case "~=":
		return order >= 0 && shares(len(want)-1)
	case "^":
		return order >= 0 && shares(1)
	case "~":
		return order >= 0 && shares(min(2, len(want)))
	default:
		return shares(len(want))
	}
}

// fromPoetry translates a Poetry constraint to PEP 440. One with alternatives
// has no translation, and is left to the lock file.
func fromPoetry(constraint string) string {
	if strings.Contains(constraint, "|") {
		return ""
	}
	var clauses []string
	for _, match := range clause.FindAllStringSubmatch(constraint, -1) {
		operator := match[1]
		parts := language.Numbers(match[2])
		version := strings.TrimSpace(strings.TrimPrefix(match[0], operator))
		if operator != "^" && operator != "~" {
			clauses = append(clauses, cmp.Or(operator, "==")+version)
			continue
		}
		// The ceiling raises one number: the second for "~", and the first that is not zero for "^".
		fixed := 1
		if operator == "^" {
			fixed = slices.IndexFunc(parts, func(n int) bool { return n != 0 })
		}
		if fixed < 0 || fixed >= len(parts) {
			fixed = len(parts) - 1
		}
		ceiling := append(strings.Split(match[2], ".")[:fixed], strconv.Itoa(parts[fixed]+1))
		clauses = append(clauses, ">="+version, "<"+strings.Join(ceiling, "."))
	}
	return strings.Join(clauses, ",")
}
