package seal_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

// rawObject stores an object that git itself would refuse to make.
func rawObject(t *testing.T, r *gittest.Repo, kind, data string) string {
	out, err := git.Output(t.Context(), r.Dir, strings.NewReader(data), "hash-object", "-w", "--literally", "--stdin", "-t", kind)
	check(t, err)
	return strings.TrimSpace(string(out))
}

func treeEntry(mode, name, id string) string {
	raw, _ := hex.DecodeString(id)
	return mode + " " + name + "\x00" + string(raw)
}

func TestUnsafeTreesWriteNothing(t *testing.T) {
	r := gittest.New(t)
	good := capture(t, r, r.Commit("Base", nil), "HEAD").Record()
	outside := t.TempDir()
	tree := func(entries ...string) string { return rawObject(t, r, "tree", strings.Join(entries, "")) }
	file := rawObject(t, r, "blob", "x\n")
	link := rawObject(t, r, "blob", outside)
	directory := tree(treeEntry("100644", "config", file))
	unsafe := map[string]string{
		".git":           tree(treeEntry("40000", ".git", directory)),
		".GIT":           tree(treeEntry("40000", ".GIT", directory)),
		"git~1":          tree(treeEntry("40000", "git~1", directory)),
		"nested .git":    tree(treeEntry("40000", "a", tree(treeEntry("100644", ".git", file)))),
		"..":             tree(treeEntry("40000", "..", directory)),
		"slash":          tree(treeEntry("100644", "../x", file)),
		"link in a path": tree(treeEntry("120000", "a", link), treeEntry("40000", "a", directory)),
		"tree as a file": tree(treeEntry("100644", "a", directory)),
	}
	// The sealed commits and the pack are made with git, as a stranger would.
	r.Env = []string{
		"GIT_AUTHOR_NAME=Developer", "GIT_AUTHOR_EMAIL=developer@example.com", "GIT_AUTHOR_DATE=946684800 +0000",
		"GIT_COMMITTER_NAME=Developer", "GIT_COMMITTER_EMAIL=developer@example.com", "GIT_COMMITTER_DATE=946684800 +0000",
	}
	sealed := func(tree string) seal.Record {
		return seal.Record{Tree: tree, Commit: r.Git("commit-tree", "-m", "Initial commit", tree)}
	}
	pinned := strings.Repeat("1", 40)
	withSubmodule := sealed(tree(treeEntry("160000", "sub", pinned)))
	unsafe["holds itself"] = withSubmodule.Tree
	ids := r.Git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
	data, err := git.Output(t.Context(), r.Dir, strings.NewReader(ids+"\n"), "pack-objects", "--stdout")
	check(t, err)
	r.Write(gittest.Files{"all.pack": string(data)})
	pack := openPack(t, filepath.Join(r.Dir, "all.pack"))

	refused := func(name string, record seal.Record) {
		s, err := pack.Snapshot(record, func(string) string { return filepath.Join(r.Dir, "all.pack") })
		check(t, err)
		if err := s.Checkout(t.Context(), filepath.Join(outside, "testbed")); err == nil {
			t.Errorf("%s: checked out", name)
		}
		if left, _ := os.ReadDir(outside); len(left) > 0 {
			t.Fatalf("%s: left %v", name, left)
		}
	}
	for name, id := range unsafe {
		withSubmodule.Submodules = map[string]string{pinned: id}
		refused(name+", as a submodule", withSubmodule)
		if id != withSubmodule.Tree {
			refused(name, sealed(id))
		}
	}

	for name, record := range map[string]seal.Record{
		"another commit":  {Tree: good.Tree, Commit: pinned},
		"option for tree": {Tree: good.Tree, Commit: good.Commit, Submodules: map[string]string{pinned: "--prefix=x"}},
		"path for hash":   {Tree: good.Tree, Commit: good.Commit, LargeFiles: []string{"../../x"}},
	} {
		if _, err := pack.Snapshot(record, nil); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestTreeBombIsRefused(t *testing.T) {
	testutil.Slow(t)
	r := gittest.New(t)
	r.Commit("Base", nil)
	id := rawObject(t, r, "blob", "x")
	mode := "100644"
	for range 4 {
		var entries strings.Builder
		for i := range 1000 {
			entries.WriteString(treeEntry(mode, fmt.Sprintf("%03d", i), id))
		}
		id = rawObject(t, r, "tree", entries.String())
		mode = "40000"
	}
	bomb := r.Git("commit-tree", "-m", "Bomb", id)
	_, err := seal.Capture(t.Context(), r.Open(), bomb, bomb)
	wantError(t, err, "entries")
}

func TestAttributesStartNoFilter(t *testing.T) {
	r := gittest.New(t)
	base := r.Commit("Base", gittest.Files{".gitattributes": "* filter=mark\n", "f": "f\n"})
	mark := filepath.Join(t.TempDir(), "mark")
	r.Git("config", "filter.mark.smudge", "touch "+mark)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(r.Dir, ".git/config"))
	wantFiles(t, checkout(t, capture(t, r, base, base)), gittest.Files{"f": "f\n"})
	if _, err := os.Stat(mark); err == nil {
		t.Error("the filter ran")
	}
}
