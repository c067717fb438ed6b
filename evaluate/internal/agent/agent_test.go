package agent

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/task"
)

// LiteLLM takes one prefix off the name that the script gives it, and sends the rest.
func TestTheNameThatMiniSWEAgentIsGiven(t *testing.T) {
	mini, err := Preset("mini", "")
	if err != nil {
		t.Fatal(err)
	}
	script := strings.Replace(mini.Script, "exec /agent/bin/python", "echo", 1)
	for _, c := range []struct{ protocol, url, model, want string }{
		{"openai", "https://router.example/api/v1", "openai/gpt-5", "openai/openai/gpt-5"},
		{"openai", "https://router.example/api/v1", "gpt-5", "openai/gpt-5"},
		{"anthropic", "https://router.example/api", "anthropic/claude-x", "anthropic/anthropic/claude-x"},
		{"openai", "https://api.openai.com/v1", "openai/gpt-5", "openai/gpt-5"},
		{"anthropic", "https://api.anthropic.com", "anthropic/claude-x", "anthropic/claude-x"},
		{"gemini", "https://router.example", "gemini/gemini-x", "gemini/gemini-x"},
	} {
		cmd := exec.Command("sh", "-c", script)
		cmd.Env = mini.Env(c.model, "", task.Endpoint{Protocol: c.protocol, URL: c.url})
		if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), " --model="+c.want+" ") {
			t.Errorf("%+v: %s, %v", c, out, err)
		}
	}
}
