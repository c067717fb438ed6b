package inline

import (
	"slices"
	"strings"
)

// meta is an attribute, or a part of one: a path, and what it has in brackets.
type meta struct {
	name string
	args []meta
}

// parseMeta reads code whose literals are blanked. In `feature = "x"`, all of that is the name.
func parseMeta(code string) meta {
	const maxDepth = 32
	stack := []meta{{}}
	var current meta
	finish := func() {
		top := &stack[len(stack)-1]
		if current.name != "" {
			top.args = append(top.args, current)
		}
		current = meta{}
	}
	for _, c := range code {
		switch {
		case c == '(' && len(stack) > maxDepth:
			return meta{}
		case c == '(':
			stack = append(stack, current)
			current = meta{}
		case c == ')' && len(stack) > 1:
			finish()
			current = stack[len(stack)-1]
			stack = stack[:len(stack)-1]
		case c == ',':
			finish()
		case len(current.name) < 100 && !strings.ContainsRune(blanks, c):
			current.name += string(c)
		}
	}
	return current
}

// withoutTest reports what a cfg predicate can be outside of tests, whatever the other options are.
func (m meta) withoutTest() (canHold, canFail bool) {
	switch m.name {
	case "test", "false":
		return false, true
	case "true":
		return true, false
	case "not":
		canFail, canHold = meta{name: "all", args: m.args}.withoutTest()
	case "all":
		canHold = true
		for _, arg := range m.args {
			holds, fails := arg.withoutTest()
			canHold = canHold && holds
			canFail = canFail || fails
		}
	case "any":
		canFail = true
		for _, arg := range m.args {
			holds, fails := arg.withoutTest()
			// Rust's own doc tests are a kind of test too.
			canHold = canHold || holds && arg.name != "doctest"
			canFail = canFail && fails
		}
	default:
		return true, true
	}
	return canHold, canFail
}

func (m meta) mentionsTest() bool {
	return m.name == "test" || slices.ContainsFunc(m.args, meta.mentionsTest)
}

// needsTest reports whether the attribute is a cfg that only tests fulfil.
func (m meta) needsTest() bool {
	if m.name != "cfg" || len(m.args) != 1 || !m.args[0].mentionsTest() {
		return false
	}
	canHold, _ := m.args[0].withoutTest()
	return !canHold
}

var testMacros = []string{"test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest", "parameterized"}

// marksTest reports whether the attribute makes a test of a function, as #[test] and #[tokio::test] do.
func (m meta) marksTest() bool {
	if m.name == "cfg_attr" && len(m.args) > 1 {
		return slices.ContainsFunc(m.args[1:], meta.marksTest)
	}
	name := m.name[strings.LastIndex(m.name, ":")+1:]
	return slices.Contains(testMacros, name) || strings.HasSuffix(name, "_test")
}
