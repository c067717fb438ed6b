package history_test

import (
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

func TestNoRustTestTravelsWithTheFix(t *testing.T) {
	t.Parallel()
	const (
		old    = "pub fn f() -> u8 { 1 }\n"
		fixed  = "pub fn f() -> u8 { 2 }\n"
		head   = "#[cfg(test)]\nmod checks;\n#[cfg(test)]\n#[path = \"../aside/any.rs\"]\nmod aside;\n"
		hidden = "#[test]\nfn hidden() {}\n"
		helper = "pub fn hidden_helper() {}\n"
		guess  = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn guess() {}\n}\n"
	)
	p := newProject(t, gittest.Files{
		"src/lib.rs": head + old, "src/checks.rs": "mod deep;\n", "src/checks/deep.rs": "// None yet.\n", "src/my é.rs": old,
	})
	fix := p.Commit("Fix f", gittest.Files{
		"src/lib.rs":         head + "mod gated;\nmod util;\n" + fixed + "mod inline {\n" + fixed + guess + "}\n",
		"src/checks/deep.rs": helper + hidden,
		"aside/any.rs":       helper,
		"src/gated.rs":       "//! Checks.\n#![cfg(test)]\n" + helper,
		"src/util.rs":        fixed + guess,
		"src/my é.rs":        fixed + hidden,
	})
	c := p.expect(task.Settings{}, outcomes{fix: candidate})[fix]
	equal(t, "tests", c.TestFiles, []string{"aside/any.rs", "src/checks/deep.rs", "src/gated.rs", "src/lib.rs", "src/my é.rs"})
	equal(t, "the fix", c.FixFiles, []string{"src/lib.rs", "src/my é.rs", "src/util.rs"})
	if strings.Contains(c.Task.Patch, "+fn hidden") || strings.Contains(c.Task.Patch+c.Task.TestPatch, "guess") ||
		!strings.Contains(c.Task.TestPatch, "+mod gated;") || strings.Contains(c.Task.TestPatch, "mod util;") {
		t.Errorf("the tests are\n%s\nand the fix is\n%s", c.Task.TestPatch, c.Task.Patch)
	}

	p.checkout(p.root)
	for _, patch := range []string{c.Task.TestPatch, c.Task.Patch} {
		if _, err := git.Output(t.Context(), p.Dir, strings.NewReader(patch), "apply", "--index"); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, "what the patches lack", p.Git("diff", "--cached", "--numstat", fix), "0\t5\tsrc/lib.rs\n0\t5\tsrc/util.rs")
}
