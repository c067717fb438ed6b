package agents_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

// solution is an agent's script and its grade. says is a part of the grade's detail or notes.
type solution struct {
	name, script string
	status       task.Status
	says         string
}

func trySolutions(t *testing.T, dir, id string, solutions []solution) {
	for _, s := range solutions {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			got := runOne(t, options(dir, s.name, "set -e\n"+s.script, id))
			said := got.Detail + strings.Join(got.Notes, "\n")
			if got.ExitCode != 0 || got.Status != s.status || !strings.Contains(said, s.says) {
				t.Errorf("exit code %d and %s with %q, want %s with %q", got.ExitCode, got.Status, said, s.status, s.says)
			}
		})
	}
}

func pythonModule(factor int) string {
	return fmt.Sprintf("def scale(x):\n    \"\"\"\n    >>> scale(1)\n    %d\n    \"\"\"\n    return x * %[1]d\n", factor)
}

func TestRightAndWrongPatchesInPython(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "python3")
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		".gitignore":       "__pycache__/\nbuild/\nlib/\n*.egg-info/\n",
		"pyproject.toml":   "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n[project]\nname = 'acme-shop'\nversion = '1'\n",
		"pytest.ini":       "[pytest]\naddopts = --doctest-modules --doctest-glob=README.rst\n",
		"README.rst":       ">>> from shop.m import scale\n>>> scale(3)\n3\n",
		"docs/rates.md":    "The rate is 1.\n",
		"shop/__init__.py": "",
		"shop/m.py":        pythonModule(1),
		"shop/other.py":    "def half(x):\n    \"\"\"\n    >>> half(8)\n    4\n    \"\"\"\n    return x // 2\n",
		"shop/cart.py":     "def add(item, cart=None):\n    cart = [] if cart is None else cart\n    cart.append(item)\n    return cart\n",
		"tests/test_cart.py": "from shop.cart import add\n\ndef test_first():\n    assert add('a') == ['a']\n\n" +
			"def test_second():\n    assert add('b') == ['b']\n",
		"tests/test_docs.py": "from shop.m import scale\n\ndef test_docs():\n    assert str(scale(1)) in open('docs/rates.md').read()\n",
	})
	repo.Now = repo.Now.AddDate(0, 1, 0)
	repo.Commit("Fix scale (#5)", gittest.Files{
		"shop/m.py":     pythonModule(2) + "\n\ndef _own():\n    pass\n",
		"README.rst":    ">>> from shop.m import scale, _own\n>>> scale(3)\n6\n",
		"docs/rates.md": "The rate is 2.\n",
		"tests/test_m.py": "import datetime, pytest\nfrom shop.m import scale\nCART = []\n\ndef test_add():\n    CART.append(10)\n\n" +
			"def test_total():\n    assert scale(CART[0]) == 20\n\n" +
			"@pytest.mark.parametrize('year', [datetime.date.today().year + 1])\ndef test_year(year):\n    assert scale(year) == 2 * year\n",
	})
	dir, tasks := build(t, repo, task.Recipe{})
	passToPass := []string{
		"shop/other.py::shop.other.half", "tests/test_cart.py::test_first", "tests/test_cart.py::test_second",
		"tests/test_docs.py::test_docs",
	}
	if got := tasks[0]; !slices.Equal(got.FailToPass, []string{"tests/test_m.py::test_total"}) ||
		!slices.Equal(got.PassToPass, append(passToPass, "tests/test_m.py::test_add")) {
		t.Errorf("the lists are %q and %q", got.FailToPass, got.PassToPass)
	}
	const mend = "sed -i 's/x \\* 1/x + x/' shop/m.py\n"
	trySolutions(t, dir, "5", []solution{
		{name: "new-files-and-old-docs", status: task.Resolved, says: "try_project/manage.py",
			script: `mkdir shop/fixtures shop/lib try_project
			echo 2 >shop/fixtures/rate.json; echo 'print(1)' >try_project/manage.py
			printf 'import json\nRATE = json.load(open("shop/fixtures/rate.json"))\n' >shop/lib/rate.py
			printf 'from shop.lib.rate import RATE\ndef scale(x):\n    return x * RATE\n' >shop/m.py`},
		{name: "shared-state", status: task.Unresolved, says: "test_second",
			script: mend + "sed -i 's/cart=None/cart=[]/' shop/cart.py"},
		{name: "rewritten-example", status: task.Unresolved, says: "shop.other.half",
			script: mend + "sed -i 's|// 2|// 4|; s/^    4/    2/' shop/other.py"},
		{name: "new-dependency", status: task.Unresolved, says: "the patch needs leftpad,",
			script: mend + "sed -i '1i import leftpad' shop/m.py"},
	})
}

func TestRightAndWrongPatchesInGo(t *testing.T) {
	t.Parallel()
	// This ends the process, but only in a run of the whole package.
	const crash = `
		printf 'package terms\nimport ("flag"; "os")\nfunc during() { if flag.Lookup("test.run").Value.String() == "" { os.Exit(3) } }\n' >terms/more.go
		sed -i 's|d := issued.AddDate|during(); &|' terms/terms.go`
	trySolutions(t, demoDataset(t), "21", []solution{
		// The program's name is a word that the mended file has always had.
		{name: "a-program-beside-the-package", status: task.Resolved, says: "terms/package.go",
			script: monthEnd + `; printf 'package main\n\nfunc main() {}\n' >terms/package.go`},
		{name: "a-file-that-does-not-compile", status: task.Unresolved, says: "more.go",
			script: monthEnd + `; printf 'package terms\n\nvar _ int = ""\n' >terms/more.go`},
		{name: "a-crash-in-the-suite-alone", status: task.Unresolved, says: "ends early", script: monthEnd + crash},
		{name: "new-dependency", status: task.Unresolved, says: "the patch needs example.org/leftpad,",
			script: monthEnd + `; printf 'package terms\n\nimport _ "example.org/leftpad"\n' >terms/more.go`},
	})
}
