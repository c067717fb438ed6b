package testbed

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
)

// crashingRun runs tests in order. A test named crash ends its unit's process, and
// so does loading the unit named broken. With atEnd, a crash also loses the unit's earlier results.
func crashingRun(ids []string, atEnd bool) *language.Report {
	report := language.NewReport()
	for _, id := range ids {
		unit, name, _ := strings.Cut(id, "::")
		switch {
		case name == "crash" || unit == "broken":
			report.Crashed[unit] = true
		case !report.Crashed[unit] && name != noSuchTest:
			report.Record(id, language.Passed, "")
		}
	}
	maps.DeleteFunc(report.Results, func(id string, _ language.Result) bool { return atEnd && report.CutOff(id) })
	return report
}

func TestACrashCostsNoOtherTestItsResult(t *testing.T) {
	ids := []string{"a::a", "a::crash", "a::y", "a::z", "b::crash", "b::x", "broken::x", "broken::y", "c::x"}
	for _, atEnd := range []bool{false, true} {
		report := crashingRun(ids, atEnd)
		r := recovery{report: report, loads: map[string]bool{}, run: func(ids []string) (*language.Report, error) {
			return crashingRun(ids, atEnd), nil
		}}
		if err := r.finish(r.cutOff(report, ids)); err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(Having(language.Passed, report), Having(language.Failed, report), report.Broken)
		want := "[a::a a::y a::z b::x c::x] [a::crash b::crash] map[broken:it ends the test runner before any test]"
		if got != want {
			t.Errorf("reporting at the end is %v: %s", atEnd, got)
		}
	}
}

func TestOnlySoManyPassedLimitsCountAsCrashes(t *testing.T) {
	var r Runaways
	if result, err := r.asCrash(sandbox.Result{ExitCode: 1}, nil); result.ExitCode != 1 || err != nil {
		t.Errorf("an ordinary failure becomes %+v, %v", result, err)
	}
	for i := range maxRunaways + 1 {
		result, err := r.asCrash(sandbox.Result{}, &language.LimitError{Key: "memory"})
		if isCrash := result.ExitCode == 137 && err == nil; isCrash != (i < maxRunaways) {
			t.Errorf("number %d becomes %+v, %v", i, result, err)
		}
	}
}

func TestAFileWithColonsInItsNameIsOneUnit(t *testing.T) {
	colons := findColonFiles(fstest.MapFS{"t/a::b.py": {}, "t/c.py": {}})
	report := language.NewReport()
	report.Record("t/a::b.py::test", language.Passed, "")
	report.Record("t/c.py::test", language.Passed, "")
	report.Unreached = []string{"t/a::b.py::later"}
	report = colons.escape(report)
	if got := Having(language.Passed, report); !slices.Equal(got, []string{"t/a%3A%3Ab.py::test", "t/c.py::test"}) {
		t.Errorf("the ids are %q", got)
	}
	if !report.CutOff("t/a%3A%3Ab.py::later") {
		t.Errorf("the crash is lost: %+v", report)
	}
	for id, want := range map[string]bool{"t/a%3A%3Ab.py::test": true, "t/a::b.py::test": true, "t/c.py::test": false} {
		if colons.chosenBy(OnlyTests.Select([]string{id})) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
