package layout_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/internal/usage"
)

func TestConventions(t *testing.T) {
	for want, paths := range map[layout.Role]string{
		layout.Source: `latest.go contest/x.py src/_pytest/x.py click/testing.py django/test/client.py numpy/testing/utils.py
			src/pkg/fixtures.py pkg/commands/test.py doc/man.go net/httptest/server.go internal/latest/x.go internal/attest/x.go
			snapshots/overlay.go test_helpers.go history.c pkg/templates/page.html pkg/words.txt pkg/setup.py pkg/changes/x.py
			vendor/example.com/m/testutil/x.go`,
		layout.Test: `a_test.go pkg/testdata/in.go testdata/go.mod testdata/README.md internal/testutil/x.go internal/git/gittest/x.go
			test/e2e.go pkg/mocks/store.go tests/helpers.py Tests/x.py testing/python/collect.py pkg/tests/__init__.py conftest.py
			src/pkg/conftest.py pkg/test_x.py pkg/x_test.py app/tests.py app/fixtures/users.json pkg/__snapshots__/x.ambr
			cmd/out.golden tests/data/pyproject.toml tests/.hidden`,
		layout.Other: `README.md CHANGES.rst CHANGELOG LICENSE-MIT docs/conf.py docs/logo.png changelog/12.bugfix CHANGES/3.feature.rst
			.github/workflows/test.yml .gitignore go.mod sub/go.sum pyproject.toml setup.py uv.lock requirements-dev.txt
			requirements/test.txt tox.ini Makefile`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := (layout.Layout{}).Role(path); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

func TestFilesThatChangeTogether(t *testing.T) {
	for _, tc := range []struct {
		paths []string
		want  layout.Role
	}{
		{[]string{"pkg/test/helpers.py", "pkg/test/test_x.py"}, layout.Test},
		{[]string{"pkg/test/client.py", "tests/test_client.py"}, layout.Source},
		{[]string{"pkg/testing/utils.py", "pkg/testing/tests/test_utils.py"}, layout.Source},
		{[]string{"pkg/test_utils.py", "tests/test_test_utils.py"}, layout.Source},
		{[]string{"pkg/test_utils.py", "pkg/utils.py"}, layout.Test},
	} {
		if got := (layout.Layout{}).Roles(tc.paths)[0]; got != tc.want {
			t.Errorf("the first of %q is %s, want %s", tc.paths, got, tc.want)
		}
	}
}

func TestGlobsOverride(t *testing.T) {
	l, err := layout.New([]string{"spec/**", "**/*_check.py"}, []string{"spec/lib/**", "pkg/tests/*.py", "prompts/*.md"})
	if err != nil {
		t.Fatal(err)
	}
	got := l.Roles([]string{"spec/a/b.py", "x_check.py", "spec/lib/b.py", "pkg/tests/x.py", "prompts/a.md"})
	if want := []layout.Role{layout.Test, layout.Test, layout.Source, layout.Source, layout.Source}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := layout.New([]string{"a/["}, nil); !usage.Is(err) {
		t.Errorf("a broken glob gave %v, want a usage error", err)
	}
}

func TestIsCode(t *testing.T) {
	for name, want := range map[string]bool{
		"a.go": true, "tests/a.py": true, "pkg/examples/a.py": true,
		"examples/a.py": false, "pkg/testdata/a.go": false, "docs/conf.py": false, "src/main/resources/a.js": false,
	} {
		if layout.IsCode(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestIsChangelog(t *testing.T) {
	for name, want := range map[string]bool{
		"CHANGES.rst": true, "docs/whatsnew/1.2.rst": true, "changelog/12.bugfix": true, "RELEASE_NOTES": true,
		"history.c": false, "pkg/news/feed.py": false, "testdata/CHANGELOG.md": false, "vendor/a/CHANGELOG.md": false,
	} {
		if layout.IsChangelog(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestInlineTestsAreFoundThroughTheirModule(t *testing.T) {
	files := map[string]string{
		"src/lib.rs": "#[cfg(test)]\nmod checks;\n#[cfg(test)]\n#[path = \"odd.rs\"]\nmod named;\nmod size;\nmod cases;\n",
		// A module of a test module is a test too.
		"src/checks.rs":      "mod more;\nfn helper() {}\n",
		"src/checks/more.rs": "fn helper() {}\n",
		"src/odd.rs":         "fn helper() {}\n",
		"src/cases.rs":       "use super::*;\n#[test]\nfn one() {}\n",
		"src/size.rs":        "pub fn size() {}\n#[test]\nfn one() {}\n",
		"src/orphan.rs":      "fn helper() {}\n",
	}
	tree := layout.NewTree(language.Tree{
		Read: func(name string) string { return files[name] },
		List: func(string) []string { return nil },
	})
	for name := range files {
		want := !slices.Contains([]string{"src/lib.rs", "src/size.rs", "src/orphan.rs"}, name)
		if !layout.MayHoldTests(name) || tree.InlineTests(name).OnlyTests(name) != want {
			t.Errorf("%s holds only tests: want %v", name, want)
		}
	}
	got := tree.InlineTests("src/lib.rs").LayTests("src/lib.rs", "mod own;\n", "mod size;\nmod cases;\n")
	if want := "mod own;\nmod cases;\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if layout.MayHoldTests("a.go") {
		t.Error("Go keeps no tests in source files")
	}
}

func TestRolesInOtherLanguages(t *testing.T) {
	for want, paths := range map[layout.Role]string{
		layout.Source: `lib/a.rb`,
		layout.Test:   `test/a.js core/src/test/resources/a.json spec/a_spec.rb src/a_test.cc`,
		layout.Other:  `tsconfig.build.json .eslintrc.js`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := (layout.Layout{}).Role(path); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

func TestAShippedTestHelperIsSourceEvenAmongTheDocs(t *testing.T) {
	if got := (layout.Layout{}).Roles([]string{"docs/test_utils.py", "tests/test_a.py"})[0]; got != layout.Source {
		t.Errorf("got %s", got)
	}
}
