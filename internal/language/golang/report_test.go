package golang

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/testutil"
)

// stream spells events of the package p, each given as "ACTION [TEST [OUTPUT]]".
func stream(events ...string) []byte {
	var out bytes.Buffer
	for _, text := range events {
		fields := append(strings.SplitN(text, " ", 3), "", "")
		if fields[0] == "pass" && fields[1] != "" {
			out.Write(stream("output " + fields[1] + " --- PASS: " + fields[1] + " (0.00s)\n"))
		}
		_ = json.NewEncoder(&out).Encode(event{Action: fields[0], Package: "p", Test: fields[1], Output: fields[2]})
	}
	return out.Bytes()
}

func parse(data []byte, chunk int) *eventParser {
	parser := newEventParser(language.NewReport(), io.Discard, "", nil)
	lines := language.LineWriter{Limit: maxEvent, Take: parser.takeLine}
	for piece := range slices.Chunk(data, chunk) {
		_, _ = lines.Write(piece)
	}
	parser.finish()
	return parser
}

func TestOutcomesIgnoreOutputAndChunking(t *testing.T) {
	noise := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"--- PASS: Test0 (0.00s)\n", "PASS\n", "FAIL\tp [build failed]\n", string(stream("pass Test0")),
	}))
	testutil.CheckProperty(t, 300, func(t *rapid.T) {
		var events []string
		actions := rapid.SliceOfN(rapid.SampledFrom([]string{"pass", "fail", "skip"}), 1, 5).Draw(t, "actions")
		for i, action := range actions {
			name := fmt.Sprint("Test", i)
			events = append(events, "run "+name, "output "+name+" "+noise.Draw(t, "noise"), action+" "+name)
		}
		report := parse(stream(append(events, "output  FAIL\n", "fail")...), rapid.IntRange(1, 300).Draw(t, "chunk")).report
		for i, action := range actions {
			if got := report.Results[fmt.Sprint("p::Test", i)].Outcome; got != outcomes[action] {
				t.Fatalf("test %d is %v, want %s", i, got, action)
			}
		}
		if len(report.Results) != len(actions) || len(report.Broken)+len(report.Crashed) > 0 {
			t.Fatalf("%+v", report)
		}
	})
}

func TestACutStreamPassesNothingNew(t *testing.T) {
	whole := stream("run TestA", "pass TestA", "run TestB", "run TestB/x", "fail TestB/x", "fail TestB", "output  FAIL\n", "fail")
	for cut := range whole {
		for id, result := range parse(whole[:cut], 7).report.Results {
			if result.Outcome == language.Passed && id != "p::TestA" {
				t.Errorf("cut at %d, %s passes", cut, id)
			}
		}
	}
}

func TestWhoIsBlamedForACrash(t *testing.T) {
	for name, c := range map[string]struct{ events, failed, suspects []string }{
		"the only test":     {events: []string{"run TestA", "run TestA/x"}, failed: []string{"p::TestA", "p::TestA/x"}},
		"after another":     {events: []string{"run TestA", "pass TestA", "run TestB"}, suspects: []string{"p::TestB"}},
		"two at once":       {events: []string{"run TestA", "pause TestA", "run TestB", "pause TestB", "cont TestA", "cont TestB"}},
		"between two tests": {events: []string{"run TestA", "pass TestA"}},
	} {
		parser := parse(stream(append(c.events, "fail")...), 64)
		var failed []string
		for id, result := range parser.report.Results {
			if result.Outcome == language.Failed {
				failed = append(failed, id)
			}
		}
		slices.Sort(failed)
		if diff := cmp.Diff(c.failed, failed) + cmp.Diff(c.suspects, parser.suspects); diff != "" || !parser.report.Crashed["p"] {
			t.Errorf("%s: crashed is %v\n%s", name, parser.report.Crashed, diff)
		}
	}
}

func TestABuildFailureOfOlderGo(t *testing.T) {
	if report := parse([]byte("# p\nFAIL\tp [build failed]\n"), 5).report; !report.Unbuilt("p::TestA") {
		t.Errorf("%+v", report)
	}
}

func TestRunPatternsStayBelowTheKernelsLimit(t *testing.T) {
	names := []string{"TestA/x", "TestA"}
	for i := range 20_000 {
		names = append(names, fmt.Sprintf("TestB/a+%d", i))
	}
	patterns := runPatterns(names)
	all := strings.Split(strings.Join(patterns, "|"), "|")
	tooLong := func(pattern string) bool { return len(pattern) > maxPattern }
	if len(all) != 20_001 || all[0] != "^TestA$" || all[1] != `^TestB$/^a\+0$` || slices.ContainsFunc(patterns, tooLong) {
		t.Errorf("%d patterns choose %d names, starting with %q", len(patterns), len(all), all[:2])
	}
}
