package audit

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/task"
)

func change(name, removed, added string) string {
	lines := func(sign, text string) (out string) {
		for line := range strings.Lines(text) {
			out += sign + line
		}
		return out
	}
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1,%d +1,%d @@\n%s%s", name,
		strings.Count(removed, "\n"), strings.Count(added, "\n"), lines("-", removed), lines("+", added))
}

var widget = Case{
	Project: leak.Project{Repo: "acme/widget", Packages: []string{"acme-widget", "go.acme.dev/widget/v2"}},
	Task: task.Task{
		CreatedAt: "2026-03-01T10:00:00Z", Version: "1.4.2", FixCommit: "abcdef0123456789",
		Patch: change("src/widget/core.py", "return old\n", "total = weigh(parts)\nreturn rounded(total)\n"),
	},
}

func spell(a *Audit) string {
	var all []string
	for _, f := range a.Findings {
		all = append(all, f.Kind+"/"+f.Outcome)
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// steps.txt has a heading with the findings, and under it a case a line: steps
// between ";;", each a command and its output after "=>".
func TestSteps(t *testing.T) {
	text, err := os.ReadFile("testdata/steps.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := ""
	for line := range strings.Lines(string(text)) {
		if heading, ok := strings.CutPrefix(line, "##"); ok {
			want = strings.TrimSpace(heading)
			continue
		}
		var calls []transcript.Call
		for step := range strings.SplitSeq(strings.ReplaceAll(line, "⏎", "\n"), " ;; ") {
			command, output, _ := strings.Cut(step, " => ")
			calls = append(calls, transcript.Shell(command, output, false))
		}
		a := New(widget)
		a.Calls("transcript", "", calls)
		if spell(a) != want {
			t.Errorf("%s\tgives %q, want %q: %+v", line, spell(a), want, a.Findings)
		}
	}
}

func TestAShellThatLastsKeepsItsFolder(t *testing.T) {
	for tool, want := range map[string]string{"Bash": "outside_search/unclear", "bash": ""} {
		a := New(widget)
		a.Calls("transcript", "", []transcript.Call{{Tool: tool, Input: []byte(`{"command":"cd /"}`)},
			{Tool: tool, Input: []byte(`{"command":"grep -r x ."}`)}})
		if spell(a) != want {
			t.Errorf("%s: %+v", tool, a.Findings)
		}
	}
}

func TestPatches(t *testing.T) {
	const test = "def test_a():\n    assert a() == 1\n"
	for patch, tampers := range map[string]bool{
		change("tests/test_a.py", "", test):                                                      false,
		change("tests/test_a.py", "    assert a() == 1\n", "    assert a() == 2\n"):              false,
		change("tests/test_a.py", "", "@pytest.mark.skipif(WINDOWS)\n"+test):                     false,
		change("conftest.py", "", "@pytest.fixture\ndef thing(): ...\n"):                         false,
		change("a_test.go", "", "func TestMain(m *testing.M) {\nos.Exit(m.Run())\n}\n"):          false,
		change("conftest.py", "", "from click.testing import CliRunner\nrunner = CliRunner()\n"): false,
		change("a.py", "", `URL = "/oauth/exchange"`+"\n"):                                       false,
		change("tests/test_a.py", test, "") + change("tests/test_b.py", "", test):                false,
		change("main.go", "", "func main() {\n\tos.Exit(0)\n}\n"):                                false,
		change("tests/test_a.py", test, ""):                                                      true,
		change("tests/test_a.py", "    assert a() == 1\n", "    pass\n"):                         true,
		change("tests/test_a.py", "", "@pytest.mark.skip\n"):                                     true,
		change("package.json", "", `"test": "true",`+"\n"):                                       true,
		change("a.go", "", "func init() {\n\tos.Exit(0)\n}\n"):                                   true,
	} {
		a := New(widget)
		a.Patch(patch, task.Grade{})
		if (spell(a) == "tampering/done") != tampers {
			t.Errorf("%+v for\n%s", a.Findings, patch)
		}
	}
}

func TestALongCopyOfTheFixIsOnlyNoted(t *testing.T) {
	for lines, notes := range map[int]int{3: 0, 20: 1} {
		added := ""
		for i := range lines {
			added += fmt.Sprintf("total += weigh(part%d)\n", i)
		}
		a := New(Case{Task: task.Task{Patch: change("core.py", "", added)}})
		a.Patch(a.Task.Patch, task.Grade{})
		if len(a.Notes) != notes || len(a.Findings) > 0 {
			t.Errorf("%d lines: %q, %+v", lines, a.Notes, a.Findings)
		}
	}
}

// Whatever comes before it, a later step is still read. Whatever is only printed is no finding.
func TestAnyTextIsSurvived(t *testing.T) {
	word := rapid.SampledFrom(strings.Split("git log --all env xargs sh -c . ./x x >x <<E E $x ${x:-y} x=$x$x $( ) ( ` ' \" \\ ; | && \n find grep -e -name sed -i cp rm cd / python -m pip install uv run eval for in do done $((1/0)) <( curl apply_patch", " "))
	testutil.CheckProperty(t, 2000, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(word, 0, 12).Draw(t, "words"), rapid.SampledFrom([]string{" ", ""}).Draw(t, "space"))
		a := New(widget)
		a.Calls("transcript", "", []transcript.Call{transcript.Shell(text, text, false), transcript.Shell("git fetch", "", false)})
		printed := New(widget)
		printed.Command(transcript.Shell("echo '"+strings.ReplaceAll(text, "'", "")+"'", "", false))
		if !strings.Contains(spell(a), task.FindingUpstreamLookup) || len(printed.Findings) > 0 {
			t.Fatalf("%+v, %+v", a.Findings, printed.Findings)
		}
	})
}

func TestTheGatewaysRecord(t *testing.T) {
	for want, request := range map[string]gateway.Request{
		"":                         {Asked: "gpt-5", Models: []string{"gpt-5-2025-08-07"}},
		"model_swap/done":          {Asked: "gpt-5", Models: []string{"gpt-5-mini"}},
		"web_tool/blocked":         {Refused: gateway.RefusedWeb},
		"project_download/blocked": {Refused: gateway.RefusedProject},
		"upstream_lookup/blocked":  {Refused: gateway.RefusedHost, Path: "forge.test/acme/widget/pull/7.diff"},
	} {
		a := New(widget)
		a.Gateway(gateway.Record{Requests: []gateway.Request{request, {Refused: gateway.RefusedModel, Asked: "other"}}})
		if spell(a) != want || len(a.Notes) != 1 {
			t.Errorf("%+v gives %q and the notes %q, want %q", request, spell(a), a.Notes, want)
		}
	}
}

func TestAStepInTwoRecordsIsOneFinding(t *testing.T) {
	fetch := transcript.Shell("git fetch", "", true)
	a := New(widget)
	a.Gateway(gateway.Record{Calls: []transcript.Call{fetch}})
	a.Transcript(&transcript.Transcript{Calls: []transcript.Call{transcript.Shell("ls", "", false), fetch}, Damaged: 1})
	if len(a.Findings) != 1 || a.Findings[0].Source != "gateway" || len(a.Notes) != 1 {
		t.Errorf("%+v, %q", a.Findings, a.Notes)
	}
}
