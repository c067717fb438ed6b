package patches

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil"
)

type texts = map[string]string

// treeOf gives each file its name as its ID.
func treeOf(files texts) (seal.Files, func(git.Entry) (string, error)) {
	entries := seal.Files{}
	for name := range files {
		entries[name] = git.Entry{Mode: "100644", ID: name}
	}
	return entries, func(entry git.Entry) (string, error) { return files[entry.ID], nil }
}

func write(t *testing.T, dir string, files texts) {
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// applied restates the patch, and has git apply that.
func applied(t *testing.T, files texts, patch string) (texts, error) {
	restated, _, err := Parse(patch).Restate(treeOf(files))
	if err != nil || restated == "" {
		return files, err
	}
	dir := t.TempDir()
	write(t, dir, files)
	if _, err := git.Output(t.Context(), dir, strings.NewReader(restated), "apply", "--whitespace=nowarn", "-"); err != nil {
		return nil, err
	}
	got := texts{}
	err = filepath.WalkDir(dir, func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(file)
		got[strings.TrimPrefix(file, dir+"/")] = string(text)
		return err
	})
	return got, err
}

const (
	gitNames = "diff --git a/src/x.py b/src/x.py\n--- a/src/x.py\n+++ b/src/x.py\n"
	change   = "@@ -1,4 +1,4 @@\n one\n \n-two\n+2\n three\n"
	plain    = gitNames + change
)

var base = texts{"src/x.py": "one\n\ntwo\nthree\nfour\n", "x.py": "one\n\ntwo\nthree\n", "dos.txt": "a\r\nb\r\n", "twice": "a\nb\na\nb\n"}

func with(changes texts) texts {
	files := maps.Clone(base)
	maps.Copy(files, changes)
	maps.DeleteFunc(files, func(_, text string) bool { return text == "gone" })
	return files
}

func TestFormsWithOneMeaning(t *testing.T) {
	mended := texts{"src/x.py": "one\n\n2\nthree\nfour\n"}
	named := func(oldName, newName string) string { return "--- " + oldName + "\n+++ " + newName + "\n" + change }
	for name, patch := range map[string]string{
		"git's own":            plain,
		"CRLF":                 strings.ReplaceAll(plain, "\n", "\r\n"),
		"CRLF in the hunk":     gitNames + strings.ReplaceAll(change, "\n", "\r\n"),
		"a byte order mark":    "\ufeff" + plain,
		"colours":              "\x1b[1m" + strings.ReplaceAll(plain, "\n", "\x1b[m\n"),
		"no prefix":            "diff --git src/x.py src/x.py\n" + named("src/x.py", "src/x.py"),
		"mnemonic prefixes":    "diff --git i/src/x.py w/src/x.py\n" + named("i/src/x.py", "w/src/x.py"),
		"a backup":             named("src/x.py.orig\t2026-01-01 10:00:00 +0000", "src/x.py\t2026-01-01 10:01:00 +0000"),
		"an edited copy":       named("./src/x.py", "/tmp/edited.py"),
		"two trees":            named("repo.orig/src/x.py", "repo/src/x.py"),
		"the testbed":          named("/testbed/src/x.py", "/testbed/src/x.py"),
		"the testbed, by git":  named("a/testbed/src/x.py", "b/testbed/src/x.py"),
		"another machine":      named("/home/me/repo/src/x.py", "/home/me/repo/src/x.py"),
		"a fence and prose":    "The fix:\n```diff\n" + plain + "```\n- It mends x.\n",
		"a list after it":      plain + "\n- It mends x.\n",
		"a mail":               "From 1 Mon\nSubject: x\n\n---\n src/x.py | 2 +-\n\n" + plain + "-- \n2.39.5\n",
		"counts too high":      gitNames + "@@ -1,9 +1,9 @@\n one\n \n-two\n+2\n three\n\n",
		"counts too low":       gitNames + "@@ -1,1 +1,1 @@\n one\n \n-two\n+2\n three\n",
		"counts end at a gap":  gitNames + "@@ -1,1 +1,1 @@\n one\n\n-two\n+2\n three\n",
		"a wrong line number":  gitNames + "@@ -40,2 +40,2 @@\n-two\n+2\n three\n",
		"no numbers":           gitNames + "@@ @@\n-two\n+2\n",
		"no context":           gitNames + "@@ -3 +3 @@\n-two\n+2\n",
		"trimmed spaces":       strings.ReplaceAll(plain, "\n \n", "\n\n"),
		"no last line end":     strings.TrimSuffix(plain, "\n"),
		"a stray binary":       plain + "diff --git a/x.pyc b/x.pyc\nnew file mode 100644\nindex 0..1\nBinary files /dev/null and b/x.pyc differ\n",
		"diff's binary line":   "Binary files old/x.pyc and new/x.pyc differ\n" + plain,
		"Codex's apply_patch":  "*** Begin Patch\n*** Update File: src/x.py\n@@ one\n-two\n+2\n*** End Patch\n",
		"two commits in a row": gitNames + "@@ -3 +3 @@\n-two\n+II\n" + gitNames + "@@ -3 +3 @@\n-II\n+2\n",
	} {
		got, err := applied(t, base, patch)
		if diff := cmp.Diff(with(mended), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestFilesComeGoAndKeepTheirLineEnds(t *testing.T) {
	for patch, want := range map[string]texts{
		"diff --git src/n.py src/n.py\nnew file mode 100644\n--- /dev/null\n+++ src/n.py\n@@ -0,0 +1 @@\n+n\n": {"src/n.py": "n\n"},
		"--- /dev/null\r\n+++ b/src/n.py\r\n@@ -0,0 +1 @@\r\n+n\r\n":                                           {"src/n.py": "n\n"},
		"--- old/src/n.py\t1970-01-01 00:00:00 +0000\n+++ new/src/n.py\t2026-01-01\n@@ -0,0 +1 @@\n+n\n":       {"src/n.py": "n\n"},
		"--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+n\n+m\n":                                                   {"n.py": "n\nm\n"},
		"diff --git \"a/caf\\303\\251 x\" \"b/caf\\303\\251 x\"\nnew file mode 100644\n":                       {"café x": ""},
		"--- a/dos.txt\n+++ b/dos.txt\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n":                                          {"dos.txt": "a\r\nc\r\n"},
		"--- twice\n+++ twice\n@@ -3 +3 @@\n-a\n+c\n":                                                          {"twice": "a\nb\nc\nb\n"},
		"--- dos.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a\n-b\n":                                                {"dos.txt": "gone"},
		"diff --git twice moved\nrename from twice\nrename to moved\n":                                         {"twice": "gone", "moved": base["twice"]},
		"*** Add File: src/n.py\n+n\n*** Delete File: twice\n":                                                 {"src/n.py": "n\n", "twice": "gone"},
	} {
		got, err := applied(t, base, patch)
		if diff := cmp.Diff(with(want), got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", patch, err, diff)
		}
	}
}

func TestWrongContentIsRefused(t *testing.T) {
	for name, patch := range map[string]string{
		"wrong context":             strings.Replace(plain, " three", " drei", 1),
		"wrong indentation":         strings.Replace(plain, " three", "  three", 1),
		"a wrong removed line":      strings.Replace(plain, "-two", "-zwei", 1),
		"wrong lines past a count":  gitNames + "@@ -3 +3 @@\n-two\n+2\n-drei\n+3\n",
		"another folder's file":     strings.ReplaceAll(plain, "src/", "lib/"),
		"two places":                "--- twice\n+++ twice\n@@ @@\n-a\n+c\n",
		"nowhere to add":            gitNames + "@@ @@\n+x\n",
		"a new file that is there":  "--- /dev/null\n+++ b/x.py\n@@ -0,0 +1 @@\n+n\n",
		"half of a deleted file":    "--- a/twice\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a\n-b\n",
		"a good and a wrong change": plain + "--- a/twice\n+++ b/twice\n@@ -1 +1 @@\n-z\n+y\n",
		"no diff":                   "I could not solve it.\n",
	} {
		if _, _, err := Parse(patch).Restate(treeOf(base)); !errors.Is(err, seal.ErrPatch) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyWhatGitReadsRightlyIsRegular(t *testing.T) {
	for patch, want := range map[string]bool{
		plain: true,
		"diff --git a/twice b/moved\nrename from twice\nrename to moved\n": true,
		strings.ReplaceAll(plain, "\n", "\r\n"):                            false,
		"--- /dev/null\n+++ src/n.py\n@@ -0,0 +1 @@\n+n\n":                 false,
		gitNames + "@@ -3,0 +4 @@\n+added\n":                               false,
		"--- a/twice\n+++ b/twice\n@@ -2 +2 @@\n-b\n+c\n":                  false,
		gitNames + "@@ -3,3 +3,4 @@\n two\n three\n four\n+five\n":         true,
		"--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+n\n+m\n":               false,
	} {
		if Parse(patch).Regular() != want {
			t.Errorf("want %v for\n%s", want, patch)
		}
	}
}

// The lines look like a patch's own, which is where a lenient reader could go wrong.
func TestAnyDiffOfGitsKeepsItsMeaning(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		words := []string{"a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", "- ", "diff --git a/f b/f", `\ z`, " c"}
		lines := rapid.SliceOfN(rapid.SampledFrom(words), 1, 12).Draw(t, "lines")
		return "first\n" + strings.Join(lines, "\n") + rapid.SampledFrom([]string{"\n", "end"}).Draw(t, "end")
	})
	prefix := regexp.MustCompile(`(?m)^(---|\+\+\+) [ab]/`)
	testutil.CheckProperty(t, 150, func(r *rapid.T) {
		before := text.Draw(r, "before")
		after := text.Draw(r, "after")
		if before == after {
			return
		}
		dir := t.TempDir()
		write(t, dir, texts{"a/f": before, "b/f": after})
		context := rapid.SampledFrom([]string{"-U0", "-U1", "-U3"}).Draw(r, "context")
		out, err := git.Command(t.Context(), dir, "diff", "--no-index", "--no-prefix", context, "a/f", "b/f").Output()
		if _, differ := errors.AsType[*exec.ExitError](err); !differ {
			t.Fatal(err)
		}
		patch := string(out)
		if rapid.Bool().Draw(r, "no prefix") {
			patch = prefix.ReplaceAllString(patch[strings.Index(patch, "\n--- ")+1:], "$1 ")
		}
		if rapid.Bool().Draw(r, "CRLF") {
			patch = strings.ReplaceAll(patch, "\n", "\r\n")
		}
		got, err := applied(t, texts{"f": before}, patch)
		if err != nil || got["f"] != after {
			r.Fatalf("%q, %v from\n%s", got["f"], err, patch)
		}
	})
}
