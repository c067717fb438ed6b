package message

import (
	"regexp"
	"strings"
)

// agentTrailer names a coding agent. A person may be called Claude, so that name needs its model or its maker beside it.
var agentTrailer = regexp.MustCompile(`(?im)^(?:co-authored|assisted|generated)-by:.*\b(?:claude (?:code|opus|sonnet|haiku)|noreply@anthropic|copilot|codex|chatgpt|gemini(?:-cli|-code| cli| code| \d)|cursor ?agent|devin-ai|aider|openhands|jules\[bot|google-labs-jules|windsurf).*$`)

// AgentTrailer returns the first trailer that names a coding agent as an author, without its address.
func AgentTrailer(messages []Message) string {
	for _, m := range messages {
		if name, _, _ := strings.Cut(agentTrailer.FindString(m.Text), "<"); name != "" {
			return strings.TrimSpace(name)
		}
	}
	return ""
}
