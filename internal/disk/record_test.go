package disk

import (
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestDamageNeverGivesAnotherValue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "value.json")
	testutil.CheckProperty(t, 40, func(t *rapid.T) {
		want := rapid.String().Draw(t, "value") + "<&>"
		if err := WriteRecord(path, want); err != nil {
			t.Fatal(err)
		}
		if got, ok, _ := ReadRecord[string](path); got != want || !ok {
			t.Fatalf("read %q, %v", got, ok)
		}
		data, _ := os.ReadFile(path)
		data[len(data)-rapid.IntRange(1, len(data)).Draw(t, "place")] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		if got, ok, _ := ReadRecord[string](path); ok && got != want {
			t.Fatalf("%s gives %q", data, got)
		}
	})
}
