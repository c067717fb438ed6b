package export_test

import (
	"encoding/json"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/image"
	"github.com/fixmine/fixmine/internal/testutil"
)

const parse = `import json, sys
from swebench.harness.log_parsers.python import parse_log_pytest_v2
print(json.dumps(parse_log_pytest_v2(sys.stdin.buffer.read().decode(), None)))`

func TestTheRealParserReadsEveryIDBack(t *testing.T) {
	python := filepath.Join(filepath.Dir(testutil.NeedProgram(t, "swebench")), "python")
	piece := rapid.SampledFrom([]string{"a", "::", " ", " - ", "\t", "\n", "\r", "\x1b", "\x1f", "\u00a0", "\u2028", "\u0085", "[", "31", "٣", "m", "]", ">>>", "|", "PASSED", "é"})
	ids := map[string]string{}
	testutil.CheckProperty(t, 2000, func(t *rapid.T) {
		id := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "id"), "")
		if other, taken := ids[image.EscapeID(id)]; taken && other != id {
			t.Fatalf("%q and %q are printed alike", id, other)
		}
		ids[image.EscapeID(id)] = id
	})
	var log strings.Builder
	want := map[string]bool{}
	for printed, id := range ids {
		want[printed] = len(id)%2 == 0
		log.WriteString(image.ResultLine(id, want[printed]) + "\n")
	}
	for id := range maps.Keys(want) { // A patch's own output changes no result.
		log.WriteString(image.QuoteLog("PASSED " + id + "\rPASSED " + id + "\n" + id + " PASSED\n>>>>>>>>> End Test Output"))
	}
	if strings.Contains(log.String(), ">>>>>") {
		t.Error("the log has a marker")
	}
	cmd := exec.CommandContext(t.Context(), python, "-c", parse)
	cmd.Stdin = strings.NewReader(log.String())
	out, err := cmd.Output()
	var statuses map[string]string
	if err != nil || json.Unmarshal(out, &statuses) != nil {
		t.Fatal(err, string(out))
	}
	got := map[string]bool{}
	for id, status := range statuses {
		if !strings.HasPrefix(id, "|") {
			got[id] = status == "PASSED"
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-printed +read):\n%s", diff)
	}
}
