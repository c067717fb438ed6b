package language

import "testing"

func TestTheWorseOutcomeCounts(t *testing.T) {
	for _, order := range [][]Outcome{{Passed, Failed, Skipped}, {Failed, Passed}} {
		report := NewReport()
		for _, outcome := range order {
			report.Record("u::a", outcome, "\x1b[31mbad\nmore")
		}
		if got := report.Results["u::a"]; got != (Result{Failed, " [31mbad"}) {
			t.Errorf("%v gives %+v", order, got)
		}
	}
}

func TestUnbuilt(t *testing.T) {
	report := NewReport()
	report.Broken["app/a"] = ""
	report.Broken["tests/db/"] = ""
	report.Record("tests/db/test_ran.py::t", Passed, "")
	for id, want := range map[string]bool{
		"app/a::T": true, "app/a/b::T": false, "app/ab::T": false, "tests/db/test_x.py::t": true, "tests/db/test_ran.py::t": false,
	} {
		if report.Unbuilt(id) != want {
			t.Errorf("%s: want %v", id, want)
		}
	}
}
