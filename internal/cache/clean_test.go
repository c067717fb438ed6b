package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCleanTakesTheOldestThatIsFreeAndOurs(t *testing.T) {
	d := Dir(t.TempDir())
	put := func(age time.Duration, parts ...string) string {
		path := d.Path(parts...)
		when := time.Now().Add(-age * time.Hour)
		data := make([]byte, 1<<20)
		err := errors.Join(os.MkdirAll(path, 0o755), os.WriteFile(filepath.Join(path, "data"), data, 0o644), os.Chtimes(path, when, when))
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	busy := put(9, "work", Key("busy"), Environments, Key("a"))
	old := put(8, "mirrors", Key("old"))
	fresh := put(1, "work", Key("free"), Builds)
	foreign := put(9, "work", "thesis", Builds)
	notes := put(9, "tmp", "notes")
	// These are named as fixmine's are, and it has never used them.
	alike := put(9, "agents", "507f1f77bcf86cd799439011")
	shouted := put(9, "tmp", "DONOTDELETETHESEIMPORTANTFILES")
	for _, entry := range []string{old, filepath.Dir(fresh)} {
		use, err := d.Use(t.Context(), entry, "")
		if err != nil {
			t.Fatal(err)
		}
		_ = use.Close()
	}
	use, err := d.Use(t.Context(), d.Path("work", Key("busy")), "acme/app")
	if err != nil {
		t.Fatal(err)
	}
	clean := func(maxBytes int64, dryRun bool, want map[string]bool) {
		t.Helper()
		if _, err := d.Clean(t.Context(), maxBytes, dryRun); err != nil {
			t.Fatal(err)
		}
		for path, kept := range want {
			if exists(path) != kept {
				t.Errorf("at %d bytes, %s is kept: %v", maxBytes, path, !kept)
			}
		}
	}
	clean(0, true, map[string]bool{old: true, fresh: true})
	clean(5<<19, false, map[string]bool{busy: true, old: false, fresh: true})
	clean(0, false, map[string]bool{busy: true, fresh: false})
	_ = use.Close()
	clean(0, false, map[string]bool{busy: false, foreign: true, notes: true, alike: true, shouted: true})
}
