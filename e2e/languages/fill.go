package languages

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Fill copies the scenarios that glob matches to a new directory, which it returns,
// with each mark replaced by the text that follows it.
func Fill(t *testing.T, glob string, marks ...string) string {
	dir := t.TempDir()
	fill := strings.NewReplacer(marks...)
	paths, _ := filepath.Glob(glob)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(path)), []byte(fill.Replace(string(text))), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
