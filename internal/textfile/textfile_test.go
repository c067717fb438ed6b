package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"plain":               {"a\né\n", "a\né\n"},
		"empty":               {"", ""},
		"CRLF":                {"a\r\né\r\n", "a\né\n"},
		"CR":                  {"a\ré\r", "a\né\n"},
		"UTF-8 with a mark":   {"\xef\xbb\xbfa\né", "a\né"},
		"UTF-16LE":            {"\xff\xfea\x00\r\x00\n\x00\xe9\x00", "a\né"},
		"UTF-16BE":            {"\xfe\xff\x00a\x00\n\x00\xe9", "a\né"},
		"UTF-16LE, unmarked":  {"a\x00\n\x00\xe9\x00", "a\né"},
		"UTF-16BE, unmarked":  {"\x00a\x00\n\x00\xe9", "a\né"},
		"Latin-1 is not read": {"a\n\xe9", "a\n\xe9"},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(c.saved), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestReadMissing(t *testing.T) {
	if _, err := Read(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want fs.ErrNotExist", err)
	}
}
