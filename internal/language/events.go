package language

import (
	"bufio"
	"encoding/json"
	"io"
)

// Session is how far a test run came.
type Session struct {
	Report *Report
	// Ready says that collection ended. Until then, Collecting is the last file or
	// directory begun.
	Ready      bool
	Collecting string
}

var outcomes = map[string]Outcome{"passed": Passed, "skipped": Skipped, "failed": Failed}

// ReadEvents reads the events of fixmine's own reporters into s.Report. A reporter writes each event as a line of
// JSON when it happens, so that a crash loses none. A line is like {"event": "failed", "id": "…", "message": "…"}.
//
//	collecting               the runner starts to load the unit with that id
//	broken                   the unit could not be loaded, and the message says why
//	crashed                  the unit's process died
//	collected                the test exists, and is to run
//	ready                    every unit has been loaded
//	start, finish            come around a test, so that a crash is blamed on the right one
//	passed, skipped, failed  a test's result
//
// Any event may have the key "shared", for [Report.Shared].
func (s *Session) ReadEvents(r io.Reader) error {
	report := s.Report
	var collected []string
	var running string
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 64<<20) // An id holds its parameters, which can be long.
	for lines.Scan() {
		var e struct{ Event, ID, Message, Shared string }
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue
		}
		if e.ID == "/" || e.ID == "./" {
			e.ID = WholeSuite
		}
		if e.Shared != "" {
			report.Shared[e.ID] = e.Shared
		}
		switch e.Event {
		case "collecting":
			s.Collecting = e.ID
		case "broken":
			report.Broken[e.ID] = e.Message
		case "crashed":
			report.Crashed[e.ID] = true
		case "collected":
			collected = append(collected, e.ID)
		case "ready":
			s.Ready = true
		case "start":
			running = e.ID
		case "finish":
			running = ""
		case "passed", "skipped", "failed":
			report.Record(e.ID, outcomes[e.Event], e.Message)
		}
	}
	if running != "" {
		report.Record(running, Failed, "the interpreter ended during this test")
	}
	for _, id := range collected {
		if _, ran := report.Results[id]; !ran {
			report.Unreached = append(report.Unreached, id)
			report.Crashed[UnitOf(id)] = true
		}
	}
	return lines.Err()
}
