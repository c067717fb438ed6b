package language

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

// However early the interpreter ends, each collected test has its own result,
// is the one that was running, or is to be run again.
func TestACutSessionLosesNoTest(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		results := rapid.SliceOfN(rapid.SampledFrom([]string{"passed", "failed", "skipped"}), 1, 5).Draw(t, "results")
		var head, body strings.Builder
		for i, result := range results {
			fmt.Fprintf(&head, `{"Event":"collected","ID":"f.py::t[%d]"}`+"\n", i)
			for _, event := range []string{"start", result, "finish"} {
				fmt.Fprintf(&body, `{"Event":%q,"ID":"f.py::t[%d]"}`+"\n", event, i)
			}
		}
		text := head.String() + `{"Event":"ready"}` + "\n" + body.String()[:rapid.IntRange(0, body.Len()).Draw(t, "cut")]
		report := NewReport()
		s := Session{Report: report}
		err := s.ReadEvents(strings.NewReader(text))
		if err != nil || !s.Ready || len(report.Results)+len(report.Unreached) != len(results) {
			t.Fatalf("%v, %+v", err, report)
		}
		for i := range len(report.Results) {
			got := report.Results[fmt.Sprintf("f.py::t[%d]", i)].Outcome
			if wasRunning := i == len(report.Results)-1 && got == Failed; got != outcomes[results[i]] && !wasRunning {
				t.Fatalf("test %d is %v, want %s", i, got, results[i])
			}
		}
	})
}
