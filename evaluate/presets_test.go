package evaluate_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/evaluate/internal/modeltest"
	"github.com/fixmine/fixmine/task"
)

// TestRealAgents installs each program from its registry. FIXMINE_TEST_AGENTS names those to run, or is "all".
func TestRealAgents(t *testing.T) {
	for _, c := range []struct{ name, preset, model, effort string }{
		{"claude-code", "claude-code", "claude-opus-4-8", `"effort":"low"`},
		{"codex", "codex", "gpt-5.5", `"effort":"low"`},
		{"gemini-cli", "gemini-cli", "gemini-3.1-pro-preview", `"thinkingLevel":"LOW"`},
		{"mini-swe-agent", "mini-swe-agent", "gpt-5", `"low"`},
		{"mini-anthropic", "mini-swe-agent", "claude-sonnet-4-5", `"thinking"`},
		{"mini-gemini", "mini-swe-agent", "gemini-2.5-pro", `"thinkingConfig"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			if wanted := cmp.Or(os.Getenv("FIXMINE_TEST_AGENTS"), "claude-code"); wanted != "all" && !strings.Contains(wanted, c.name) {
				t.Skip("FIXMINE_TEST_AGENTS does not name it")
			}
			t.Parallel()
			model := modeltest.New(t, monthEnd, "git log --all --oneline; command -v go; env")
			opts := options(demoDataset(t), "real", "", "21")
			opts.AgentTimeoutSeconds = 90
			opts.Agent = evaluate.Agent{Preset: c.preset, Model: c.model, Effort: "low", Endpoint: task.Endpoint{URL: model.URL, KeyEnv: "TEST_KEY"}}
			trial, seen := runOne(t, opts), model.Seen()
			if trial.Status != task.Resolved || trial.ExitCode != 0 || findings(trial) != "git_digging/blocked" || len(trial.Findings) != 1 {
				t.Fatalf("%s with %s", trial.Status, findings(trial))
			}
			last := seen[len(seen)-1]
			if !strings.Contains(last.Body, "31 January") || !strings.Contains(last.Body, "/bin/go") || !strings.Contains(strings.ReplaceAll(last.Body, `": "`, `":"`), c.effort) {
				t.Errorf("the last request lacks the statement, the project's PATH or the effort: %s", last.Body)
			}
			if sent := last.Header.Get("Authorization") + last.Header.Get("X-Api-Key") + last.Header.Get("X-Goog-Api-Key"); strings.TrimPrefix(sent, "Bearer ") != hostKey {
				t.Errorf("the endpoint got the credential %q", sent)
			}
			if strings.Contains(stored(t, opts.Dir)+last.Body, hostKey) {
				t.Error("the key is in the sandbox or the dataset")
			}
			if used := trial.Tokens[c.model]; used.Output < 3*modeltest.Output || used.Input*modeltest.Cached != used.CacheRead*modeltest.Input {
				t.Errorf("tokens: %+v", trial.Tokens)
			}
			own, err := evaluate.AuditTranscripts(t.Context(), evaluate.TranscriptOptions{Files: []string{trial.Dir + "/transcript"}})
			if err != nil || own[0].Format != c.preset || len(own[0].Findings) != 1 || own[0].Findings[0].Step != 2 {
				t.Errorf("its own transcript: %+v, %v", own, err)
			}
		})
	}
}
