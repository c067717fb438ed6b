package language

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/testutil"
)

func TestEachTestHasAnIdOfItsOwn(t *testing.T) {
	testutil.CheckProperty(t, 500, func(t *rapid.T) {
		marks := rapid.SliceOfN(rapid.SampledFrom([]string{" (#1)", " (#2)", " (#3)"}), 0, 2)
		var names []string
		var entries []Entry
		twins := Twins{}
		uses := map[string]int{}
		worst := map[string]Outcome{}
		for range rapid.IntRange(1, 8).Draw(t, "tests") {
			name := "u::x" + strings.Join(marks.Draw(t, "marks"), "")
			entry := Entry{ID: twins.Distinct(name)}
			entry.Outcome = rapid.SampledFrom([]Outcome{Passed, Skipped, Failed}).Draw(t, "outcome")
			names = append(names, name)
			entries = append(entries, entry)
			uses[entry.ID]++
			worst[entry.ID] = max(worst[entry.ID], entry.Outcome)
		}
		report := NewReport()
		ids := report.RecordAll(entries)
		if len(report.Results) != len(entries) {
			t.Fatalf("%q give %q", names, ids)
		}
		report.AnswerShared()
		for i, entry := range entries {
			switch {
			case report.Results[ids[i]].Outcome != entry.Outcome:
				t.Fatalf("%s has another's result", ids[i])
			case uses[entry.ID] == 1 && ids[i] != entry.ID:
				t.Fatalf("%s was distinct, and has become %s", entry.ID, ids[i])
			case report.Results[entry.ID].Outcome != worst[entry.ID]:
				t.Fatalf("%s does not give the worst result of its tests", entry.ID)
			case !slices.Contains(Spellings(ids[i]), names[i]):
				t.Fatalf("%s does not lead back to %s", ids[i], names[i])
			}
		}
	})
}
