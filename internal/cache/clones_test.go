package cache

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/testutil/gittest"
)

func TestADamagedMirrorIsClonedAgain(t *testing.T) {
	t.Setenv("FIXMINE_CACHE", t.TempDir())
	source := gittest.New(t)
	source.Commit("first", gittest.Files{"a": "text"})
	url := "file://" + source.Dir
	path, scope, err := Repository(t.Context(), url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(path, "objects")); err != nil {
		t.Fatal(err)
	}
	again, sameScope, err := Repository(t.Context(), url, nil)
	if err != nil || again != path || sameScope != scope {
		t.Fatalf("got %s in the scope %s, %v", again, sameScope, err)
	}
	if text, err := git.Output(t.Context(), path, nil, "show", "main:a"); string(text) != "text" {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := PublicMirror(t.Context(), url); err == nil {
		t.Error("a public fetch got what only the user may fetch")
	}
}
