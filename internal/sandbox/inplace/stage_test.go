package inplace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// These tests stay inside temporary directories. Whole runs need an exported image.

// tree returns a new directory with a private, executable file "tool".
func tree(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.WriteFile(dir+"/tool", nil, 0o700)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestItRefusesToOpenOutsideAnImage(t *testing.T) {
	if err := Check(); err == nil || !strings.Contains(err.Error(), "fixmine export") {
		t.Errorf("got %v", err)
	}
}

func TestACommandInheritsNoVariable(t *testing.T) {
	t.Setenv("SECRET", "1")
	cmd := Command(t.Context(), []string{"true"}, []string{"A=1"})
	const want = "PATH=/usr/local/bin:/usr/bin:/bin HOME=/home/sandbox USER=sandbox LANG=C.UTF-8 TZ=UTC A=1"
	if got := strings.Join(cmd.Env, " "); got != want || cmd.SysProcAttr.Credential.Uid != userID {
		t.Errorf("got %s as %v", got, cmd.SysProcAttr.Credential)
	}
}

func TestWhichPathsBelongToTheSystem(t *testing.T) {
	for path, want := range map[string]bool{
		"/usr/lib": true, language.TestbedDir + "2": true, language.TestbedDir + "/src": false, language.DepsDir: false,
	} {
		if isSystemPath(path) != want {
			t.Errorf("%s: got %v", path, !want)
		}
	}
}

func TestABlankMountEmptiesASystemDirectory(t *testing.T) {
	var s stage
	target := tree(t)
	if err := s.mount(sandbox.Mount{Source: t.TempDir(), Target: target}); err != nil || exists(target+"/tool") || !exists(target) {
		t.Errorf("got %v, and the file is left: %v", err, exists(target+"/tool"))
	}
}

func TestAMountIsNotMadeThroughALink(t *testing.T) {
	var s stage
	outside := tree(t)
	link := tree(t) + "/link"
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	err := s.mount(sandbox.Mount{Source: tree(t), Target: link + "/point", Access: sandbox.Scratch})
	if err == nil || !strings.Contains(err.Error(), "behind a link") || exists(outside+"/point") {
		t.Errorf("got %v", err)
	}
}

func TestMountsAreMadeAndUndone(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can change a file's owner")
	}
	for access, want := range map[sandbox.Access]struct {
		owner int
		mode  fs.FileMode
		kept  bool
	}{
		sandbox.ReadOnly: {0, 0o755, false},
		sandbox.Scratch:  {userID, 0o700, false},
		sandbox.Writable: {userID, 0o700, true},
	} {
		var s stage
		source := tree(t)
		parent := tree(t) + "/new"
		if err := s.mount(sandbox.Mount{Source: source, Target: parent + "/point", Access: access}); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(parent + "/point/tool")
		if err != nil || ownerOf(info) != want.owner || info.Mode() != want.mode {
			t.Errorf("access %d: got %v, %v", access, info, err)
		}
		if err := errors.Join(os.WriteFile(parent+"/point/written", nil, 0o644), s.undo()); err != nil {
			t.Fatal(err)
		}
		if exists(parent) || !exists(source+"/tool") || exists(source+"/written") != want.kept {
			t.Errorf("access %d was not undone", access)
		}
	}
}
