package cache

import (
	"os"
	"path/filepath"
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
