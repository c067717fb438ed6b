package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return full
	})
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, full) || string(text) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %.10q and %v", err, text, entries)
	}
}

func TestLinkOrCopyKeepsNewerFilesAndSkipsUnfinishedOnes(t *testing.T) {
	for _, link := range []bool{true, false} {
		from := t.TempDir()
		to := t.TempDir()
		past := time.Unix(1e9, 0)
		err := errors.Join(
			WriteBytes(from+"/a/stale", []byte("from")), WriteBytes(to+"/a/stale", []byte("to")), os.Chtimes(to+"/a/stale", past, past),
			WriteBytes(from+"/newer", []byte("from")), WriteBytes(to+"/newer", []byte("to")), os.Chtimes(from+"/newer", past, past),
			WriteBytes(from+"/"+tempPrefix+"1", nil), LinkOrCopy(from, to, link), LinkOrCopy(from+"/none", to, link),
		)
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range map[string]string{"a/stale": "from", "newer": "to"} {
			if got, _ := os.ReadFile(filepath.Join(to, name)); string(got) != want {
				t.Errorf("%s holds %q", name, got)
			}
		}
		source, _ := os.Stat(from + "/a/stale")
		target, _ := os.Stat(to + "/a/stale")
		if os.SameFile(source, target) != link || !source.ModTime().Equal(target.ModTime()) {
			t.Errorf("with link %v, got %v from %v", link, target, source)
		}
		Sweep(from)
		for _, dir := range []string{from, to} {
			if entries, _ := os.ReadDir(dir); len(entries) != 2 {
				t.Errorf("%s holds %v", dir, entries)
			}
		}
	}
}
