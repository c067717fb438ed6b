package history_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
	"github.com/fixmine/fixmine/task"
)

type entry struct{ Mode, Data string }

type tree map[string]entry

func file(data string) entry { return entry{"100644", data} }

func link(target string) entry { return entry{git.ModeSymlink, target} }

func submodule(digit string) entry { return entry{git.ModeSubmodule, strings.Repeat(digit, 40)} }

type failer interface {
	Fatal(...any)
	Fatalf(string, ...any)
}

// importTrees writes a history of two commits, without a work tree that could
// refuse a name. Of paths that clash as file and directory, the later one stays.
func importTrees(trees ...tree) string {
	var stream strings.Builder
	for i, files := range trees {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 3\nFix\ndeleteall\n", 1700000000+i*100000000)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			quoted := strings.NewReplacer(`"`, `\"`, "\n", `\n`).Replace(name)
			if e := files[name]; e.Mode == git.ModeSubmodule {
				fmt.Fprintf(&stream, "M %s %s \"%s\"\n", e.Mode, e.Data, quoted)
			} else {
				fmt.Fprintf(&stream, "M %s inline \"%s\"\ndata %d\n%s\n", e.Mode, quoted, len(e.Data), e.Data)
			}
		}
	}
	return stream.String()
}

// checkPatches mines the change from before to after, and applies its patches in
// both orders. flags are those of git apply: with none it works on files.
func checkPatches(t *testing.T, f failer, before, after tree, flags ...string) task.Change {
	dir := t.TempDir()
	run := func(stdin string, args ...string) string {
		out, err := git.Output(t.Context(), dir, strings.NewReader(stdin), args...)
		if err != nil {
			f.Fatalf("%v\n%.2000s", err, stdin)
		}
		return string(out)
	}
	after = maps.Clone(after)
	after["always.go"] = file("fix\n")
	after["always_test.go"] = file("test\n")
	run("", "init", "--quiet", "--initial-branch=main", "--template=")
	run(importTrees(before, after), "fast-import", "--quiet")
	changes, err := mineAt(t, dir, task.Settings{})
	if err != nil || len(changes) != 1 || changes[0].Reason != "" {
		f.Fatalf("got %+v, %v", changes, err)
	}
	c := changes[0]
	if text := strings.Join(slices.Concat(c.FixFiles, c.TestFiles), "") + c.Task.Patch + c.Task.TestPatch; !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		f.Fatalf("not text: %q", text)
	}
	want := run("", "rev-parse", "main^{tree}")
	for _, order := range [][]string{{c.Task.TestPatch, c.Task.Patch}, {c.Task.Patch, c.Task.TestPatch}} {
		run("", "read-tree", "--reset", "-u", c.Task.BaseCommit)
		for _, patch := range order {
			run(patch, append([]string{"apply"}, flags...)...)
		}
		if len(flags) == 0 {
			run("", "add", "--all", "--force")
		}
		if got := run("", "write-tree"); got != want {
			f.Fatal("the patches give another tree:\n", run("", "diff-index", "--cached", "main"))
		}
	}
	return c
}

// keepsAnyName reports whether the file system takes a name that is not UTF-8.
func keepsAnyName(t *testing.T) bool {
	return os.WriteFile(t.TempDir()+"/\xe9", nil, 0o600) == nil
}

func TestAwkwardPatches(t *testing.T) {
	t.Parallel()
	lateNUL := strings.Repeat("text\n", 2000) + "\x00"
	before := tree{
		"binary": file("\x00\x01"), "crlf.go": file("a\r\nb\r\n"), "latin.go": file("caf\xe9\na\n"), "bare.go": file("a"), "late.go": file(lateNUL),
		"moved.go": file("one\ntwo\n"), "run.sh": file("x\n"), "link": link("a"), "latin-link": link("a"), "retyped": file("\xff\n"),
		"tests": file("x"), "pkg/a.go": file("a"), "pkg/a_test.go": file("a"), ".gitignore": file("*.log\n"),
	}
	after := tree{
		"binary": file("\x00\x02"), "crlf.go": file("a\r\nc\r\n"), "latin.go": file("caf\xe9\nb\n"), "bare.go": file("b"), "late.go": file(lateNUL + "x"),
		"testdata/moved.go": file("one\ntwo\n"), "run.sh": {"100755", "x\n"}, "link": link("b"), "latin-link": link("caf\xe9"), "retyped": link("a"),
		"tests/test_a.py": file("x"), "pkg": file("a"), ".gitignore": file("*.log\n"), "testdata/ignored.log": file("x"),
		"café.md": file("x"), "a b/c.md": file("\xe9"), "-rf": file(""), "new\nline \"*\".go": file("x"),
	}
	if keepsAnyName(t) {
		after["testdata/caf\xe9"] = file("x")
	}
	c := checkPatches(t, t, before, after)
	if !slices.Contains(c.FixFiles, "moved.go") || !slices.Contains(c.TestFiles, "testdata/moved.go") || slices.Contains(c.TestFiles, "pkg/a.go") {
		t.Errorf("the fix has %q and the tests have %q", c.FixFiles, c.TestFiles)
	}
}

func TestSubmodulePatches(t *testing.T) {
	t.Parallel()
	checkPatches(t, t,
		tree{"bumped": submodule("1"), "gone": submodule("2"), "was-file": file("\xe9")},
		tree{"bumped": submodule("3"), "testdata/new": submodule("4"), "was-file": submodule("5")}, "--cached")
}

func TestPatchesGiveTheFixTree(t *testing.T) {
	testutil.Slow(t)
	names := rapid.SampledFrom([]string{"a", "a/b.go", "a/b_test.go", "a/b.go/c_test.go", "a/README", "tests", "tests/x y.py", "docs", "docs/é.md", "docs/conftest.py", "-x.go"})
	lines := rapid.SampledFrom([]string{"a\n", "b\r\n", "\n", "\xe9\n", "\x00", "é", " \t\n", "-- a\n", "diff --git a/x b/x\n", strings.Repeat("f", 40) + "\n"})
	entries := rapid.Custom(func(t *rapid.T) entry {
		mode := rapid.SampledFrom([]string{"100644", "100644", "100755", git.ModeSymlink}).Draw(t, "mode")
		if mode == git.ModeSymlink {
			return link(rapid.SampledFrom([]string{"nowhere", "caf\xe9"}).Draw(t, "target") + strconv.Itoa(rapid.IntRange(0, 1).Draw(t, "suffix")))
		}
		return entry{mode, strings.Join(rapid.SliceOfN(lines, 0, 12).Draw(t, "lines"), "")}
	})
	trees := rapid.MapOfN(names, entries, 1, 8)
	testutil.CheckProperty(t, 25, func(rt *rapid.T) {
		checkPatches(t, rt, trees.Draw(rt, "before"), trees.Draw(rt, "after"))
	})
}

func TestTestsInsideASourceFileGoToTheTestPatch(t *testing.T) {
	t.Parallel()
	file := func(code, test string) gittest.Files {
		return gittest.Files{"src/lib.rs": "fn f() { " + code + " }\r\n#[cfg(test)]\r\nmod tests { " + test + " }"}
	}
	p := newProject(t, file("1", "a"))
	fix := p.Commit("Fix", file("2", "b"))
	untested := p.Commit("Tidy", file("3", "b"))
	testsAlone := p.Commit("Test", file("3", "c"))
	got := p.expect(task.Settings{}, outcomes{fix: candidate, untested: task.NoTests, testsAlone: task.NoSource})[fix].Task
	snapshot, err := seal.Capture(t.Context(), p.Open(), p.root, fix)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := snapshot.Tree(t.Context(), got.TestPatch, got.Patch)
	if err != nil || tree != p.Git("rev-parse", fix+"^{tree}") || strings.Contains(got.TestPatch, "{ 2 }") || strings.Contains(got.Patch, "+mod") {
		t.Errorf("%v\n%s\n%s", err, got.TestPatch, got.Patch)
	}
}
