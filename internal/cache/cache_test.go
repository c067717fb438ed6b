package cache

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestTempClearsOnlyWhatTheDeadLeft(t *testing.T) {
	d := Dir(t.TempDir())
	live, done, err := d.Temp()
	if err != nil {
		t.Fatal(err)
	}
	dead := d.Path("tmp", "DEADDEADDEADDEADDEADDEADDE")
	long := time.Now().Add(-time.Hour)
	for _, err := range []error{
		os.MkdirAll(filepath.Join(dead, "closed", "inner"), 0o755), os.Chmod(filepath.Join(dead, "closed"), 0),
		os.WriteFile(filepath.Join(dead, "lock"), nil, 0o600),
		os.Chtimes(dead, long, long), os.Chtimes(live, long, long), d.CheckWritable(),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := filepath.Glob(d.Path("tmp", "*")); len(left) != 1 || left[0] != live {
		t.Errorf("left %v, want %s", left, live)
	}
	if err := done(); err != nil {
		t.Error(err)
	}
}

func TestAScopeCannotBeGuessedFromElsewhere(t *testing.T) {
	scope := func(cache, origin string) string {
		t.Setenv("FIXMINE_CACHE", cache)
		name, err := ScopeOf(origin)
		if err != nil {
			t.Fatal(err)
		}
		return name
	}
	here := t.TempDir()
	if first := scope(here, "a"); first != scope(here, "a") || first == scope(here, "b") || first == scope(t.TempDir(), "a") {
		t.Error("a scope must be the same for one origin in one cache, and differ otherwise")
	}
}

func TestReopenEmptiesOnlyWhatChangedAfterItsStamp(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "builds")
	file := filepath.Join(dir, "file")
	write := func() error { return os.WriteFile(file, []byte(rand.Text()), 0o644) }
	stamp := func() error { return Stamp(dir) }
	damage := func() error { return os.Truncate(file, 1) }
	for _, c := range []struct {
		name  string
		steps []func() error
		want  bool
	}{
		{"new", nil, false},
		{"unchanged", []func() error{write, stamp}, false},
		{"changed without a stamp", []func() error{damage}, false},
		{"changed after the stamp", []func() error{write, stamp, damage}, true},
	} {
		for _, step := range c.steps {
			if err := step(); err != nil {
				t.Fatal(err)
			}
		}
		emptied, err := Reopen(dir)
		if emptied != c.want || err != nil || !exists(dir) || (emptied && exists(file)) {
			t.Errorf("%s: got %v, %v", c.name, emptied, err)
		}
	}
}

func TestATempDirectoryIsInUseUntilItIsDone(t *testing.T) {
	path, done, err := Dir(t.TempDir()).Temp()
	if err != nil || !InUse(path) {
		t.Fatalf("not in use: %v", err)
	}
	if err := done(); err != nil || InUse(path) {
		t.Errorf("still in use: %v", err)
	}
}

// Keys name what earlier releases have stored.
func TestKeysAreStable(t *testing.T) {
	if got := Key("a", "b c"); got != "7662007cb2788284b4b7f1f9" {
		t.Errorf("got %s", got)
	}
}

func TestADiskWithRoomIsNotFull(t *testing.T) {
	dir := t.TempDir()
	if err := CheckRoom(dir, "all is well"); err != nil || overQuota(dir) {
		t.Errorf("got %v", err)
	}
	if !IsFull(&os.PathError{Err: syscall.EDQUOT}) || IsFull(errors.New("no space left on device")) {
		t.Error("IsFull must go by the error number")
	}
}
