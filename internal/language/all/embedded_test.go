package all

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

const module = `#!/usr/bin/env python
"""Totals.

>>> half(2)
1
"""
NOTE = """
def half(x):
    pass
"""


class Cart:
    @property
    def size(self) -> "dict[str: int]":  # note: a comment
        r'''The size.

        >>> Cart().size
        0
        '''
        return 0


async def half(x, by={1: 2},
               *rest):
    """
    >>> half(8)
    4
    """
    return x // 2
`

func TestLayPutsExamplesBackAndKeepsTheCode(t *testing.T) {
	const example = "\"\"\"\n    >>> half(8)\n    4\n    \"\"\""
	code := strings.NewReplacer("x // 2", "x // 4", "return 0", "return 1")
	for name, c := range map[string]struct{ given, want string }{
		"rewritten": {
			strings.NewReplacer("    4\n", "    2\n", "        0\n", "        1\n", "\n1\n", "\n0\n").Replace(module),
			module,
		},
		"skipped": {strings.Replace(module, "half(8)", "half(8)  # doctest: +SKIP", 1), module},
		"removed": {strings.Replace(module, example+"\n    ", "", 1), module},
		"one line": {
			"def half(x): return x // 2\n",
			"\"\"\"Totals.\n\n>>> half(2)\n1\n\"\"\"\ndef half(x): " + example + "; return x // 2\n",
		},
		"only prose": {
			strings.Replace(module, "The size.", "How many.", 1),
			strings.Replace(module, "The size.", "How many.", 1),
		},
	} {
		if got := EmbeddedIn("m.py").Lay(code.Replace(c.given), module); got != code.Replace(c.want) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

const vitestSource = "export const one = 1\n\nif (import.meta.vitest) {\n  it('is one', () => {\n    expect(one).toBe(1)\n  })\n}\n"

func TestLayPutsVitestsBlockBack(t *testing.T) {
	got := EmbeddedIn("m.ts").Lay(strings.ReplaceAll(vitestSource, "1", "2"), vitestSource)
	if !strings.Contains(got, "one = 2") || !strings.Contains(got, "toBe(1)") || strings.Contains(got, "toBe(2)") {
		t.Error(got)
	}
}

func TestUnfair(t *testing.T) {
	rewritten := strings.NewReplacer("    4\n", "    2\n", "The size.", "How many.").Replace(module)
	for _, c := range []struct {
		file, test, before, after string
		want                      bool
	}{
		{"shop/m.py", "shop.m.half", module, rewritten, true},
		{"shop/m.py", "shop.m.half", "", module, true},
		{"shop/m.py", "shop.m.Cart.size", module, rewritten, false},
		{"shop/m.py", "shop.m", module, rewritten, false},
		{"shop/m.py", "line:3,column:1", module, module, true},
		{"checks/m.py", "Cart::check_size", module, module, false},
		{"checks/m.py", "Cart::check_size", module, rewritten, true},
		{"src/lib.rs", "tests::one", "a", "b", false},
		{"README.rst", "README.rst", ">>> 1\n1\n", ">>> 2\n2\n", true},
		{"README.rst", "README.rst", ">>> 1\n1\n", ">>> 1\n1\n", false},
		{"docs/use.doctest", "use.doctest", ">>> 1\n1\n", ">>> 2\n2\n", true},
		{"m.ts", "is one", vitestSource, strings.Replace(vitestSource, "= 1", "= 2 - 1", 1), false},
		{"m.ts", "is one", vitestSource, strings.ReplaceAll(vitestSource, "1", "2"), true},
	} {
		if IsUnfair(c.file, c.test, c.before, c.after) != c.want {
			t.Errorf("%s::%s: want %v", c.file, c.test, c.want)
		}
	}
}

func TestOwnsFile(t *testing.T) {
	for id, want := range map[string]bool{
		"checks/m.py::Cart::size":       true,
		"checks/m.py::half[1::2]":       true,
		"README::README":                true,
		"docs/use.doctest::use.doctest": true,
		"src/CartTest.php::testSize":    true,
		"shop/m.py::shop.m.half":        false,
		"shop/m.py::mypy":               false,
		"shop/m.py::ruff::format":       false,
		"shop/m.pyx::shop.m.half":       false,
		"src/lib.rs::tests::one":        false,
	} {
		file, test, _ := strings.Cut(id, "::")
		if IsTestFile(file, test, module) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}

func TestAnyTextKeepsItsOwnExamples(t *testing.T) {
	pieces := []string{"def f", "class C", "(", ")", ":", "\n", "    ", `"""`, "'", `\`, "#", ">>> 1", "\ufeff", "r"}
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		source := text.Draw(t, "source")
		if got := EmbeddedIn("m.py").Lay(source, source); got != source {
			t.Fatalf("%q", got)
		}
		if got := EmbeddedIn("m.py").Lay(source, text.Draw(t, "version")); len(got) == 0 && len(source) > 0 {
			t.Fatal("the source is gone")
		}
	})
}
