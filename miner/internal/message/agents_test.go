package message

import "testing"

func TestAgentTrailer(t *testing.T) {
	for text, want := range map[string]string{
		"Co-Authored-By: Claude <noreply@anthropic.com>":          "Co-Authored-By: Claude",
		"Co-authored-by: copilot-swe-agent[bot] <a@example.com>":  "Co-authored-by: copilot-swe-agent[bot]",
		"Co-authored-by: Claude Example <claude@example.com>":     "",
		"Support the lines that Copilot adds, as Co-authored-by:": "",
	} {
		if got := AgentTrailer([]Message{Parse("Fix it"), Parse("Fix it\n\n" + text)}); got != want {
			t.Errorf("%s: %q", text, got)
		}
	}
}
