package limits

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/task"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "7B": 7, "500MB": 500e6, "2 gib": 2 << 30, "2.5GiB": 5 << 29, "4G": 4e9} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "512", "-1GiB", "1,5GB", "lots", "9 EiB", "1e3"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q gives %d", text, got)
		}
	}
}

func TestASpelledSizeReadsBack(t *testing.T) {
	testutil.CheckProperty(t, 200, func(t *rapid.T) {
		n := rapid.Int64Range(1, 1000).Draw(t, "n")
		unit := rapid.IntRange(0, 4).Draw(t, "unit")
		text := Size(n << (10 * unit))
		if got, err := ParseSize(text); got != n<<(10*unit) || err != nil || text != fmt.Sprint(n, " ", []string{"B", "KiB", "MiB", "GiB", "TiB"}[unit]) {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	})
}

func TestCompleteKeepsWhatIsSet(t *testing.T) {
	want := task.Limits{
		PatchBytes: 8 << 20, FileBytes: 32 << 20, Files: 5, OutputBytes: 1 << 30, LogBytes: 8 << 20,
		ReportBytes: 256 << 20, ReportDepth: 100, DiskBytes: 32 << 30,
	}
	if got := Complete(task.Limits{Files: 5}); got != want {
		t.Errorf("got %+v", got)
	}
}
