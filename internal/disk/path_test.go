package disk

import (
	"errors"
	"os"
	"testing"
)

func TestPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(WriteBytes("file", nil), os.Symlink("file", "link"), os.Symlink("loop", "loop")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{"file": true, "loop": true, "none": false, "file/below": false} {
		if MayExist(path) != want {
			t.Errorf("%s may exist: %v", path, !want)
		}
	}
	if !SameFile("link", Absolute("file")) || SameFile("file", ".") || SameFile("none", "none") {
		t.Error("SameFile must hold for two names of one existing file, and only for those")
	}
}
