package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// event is a whole reply, or one event of a stream, in any of the protocols.
type event struct {
	Type, Object, Status string
	Model, ModelVersion  string
	Message, Response    *event
	Headers              map[string]string
	Error                json.RawMessage
	// Content is Anthropic's, and Output is that of OpenAI's responses.
	Content, Output []struct{}
	Choices         []struct {
		FinishReason string `json:"finish_reason"`
		Error        json.RawMessage
	}
	Candidates     []struct{ FinishReason string }
	PromptFeedback struct{ BlockReason string }
	Usage          *usageCounts
	UsageMetadata  *geminiCounts
}

var (
	// keepAlive matches the lines of a stream that carry nothing.
	keepAlive = regexp.MustCompile(`^(?:\s*$|:|(?:event|id|retry):|data:\s*\{\s*"type":\s*"(?:ping|keepalive)")`)
	// failedFinish are the reasons with which servers of chat completions end a reply that has failed.
	failedFinish = []string{"error", "network_error", "insufficient_system_resource", "abort"}
)

// meter reads a reply as it passes.
type meter struct {
	// chat says that the reply is a chat completion, whose stream ends with [DONE].
	chat bool

	models []string
	// served is the model in the headers that an event carries.
	served string
	tokens task.Tokens
	// begun says that the model has sent something, and whole that it has sent its last.
	begun, whole bool
	// failure is an error that the reply itself reports.
	failure []byte
	// name and data are those of the event so far, and plain is what is in no event.
	name        string
	data, plain []byte
}

func (m *meter) line(line []byte) {
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch {
	case string(field) == "data":
		if json.Valid(m.data) { // Some servers put no empty line between events.
			m.dispatch()
		}
		m.data = append(m.data, value...)
	case string(field) == "event":
		m.dispatch()
		m.name = string(bytes.TrimSpace(value))
	case len(bytes.TrimSpace(line)) == 0:
		m.dispatch()
	case !keepAlive.Match(line) && len(m.plain) < maxBody:
		m.plain = append(m.plain, line...)
	}
}

// dispatch reads the event of a stream that has just ended.
func (m *meter) dispatch() {
	data := bytes.TrimSpace(m.data)
	if m.chat && string(data) == "[DONE]" && m.begun {
		m.whole = true
	}
	m.take(data)
	if m.name == "error" && m.failure == nil {
		m.failure = append([]byte("error "), data...)
	}
	m.name = ""
	m.data = m.data[:0]
}

// end reads a reply that is no stream, or the error with which Gemini ends one.
func (m *meter) end() {
	m.dispatch()
	text := bytes.TrimSpace(m.plain)
	if bytes.HasPrefix(text, []byte("[")) { // Gemini's stream is a list, unless events are asked for.
		var list []json.RawMessage
		_ = json.Unmarshal(text, &list) // One that is cut short stays empty.
		for _, item := range list {
			m.take(item)
		}
		return
	}
	e := m.take(text)
	if e.Content != nil || e.Output != nil || len(e.Choices) > 0 || len(e.Candidates) > 0 {
		m.whole = true
	}
	if e.Usage != nil && m.tokens.Output > 0 {
		m.whole = true
	}
}

// take reads what fits: a field has other types in other events.
func (m *meter) take(text []byte) event {
	var e event
	_ = json.Unmarshal(text, &e)
	if e.Type != "ping" && json.Valid(text) {
		m.begun = true
	}
	m.event(&e)
	failed := e.Type == "error" || e.Type == "response.failed" || e.Object == "error" || e.Status == "failed"
	for _, choice := range e.Choices {
		failed = failed || slices.Contains(failedFinish, choice.FinishReason)
	}
	if failed && m.failure == nil {
		m.failure = bytes.Clone(text)
		if e.Response != nil { // It repeats the agent's instructions, whose words must not be judged.
			m.failure = []byte(e.Type)
		}
	}
	return e
}

func (m *meter) event(e *event) {
	if e == nil {
		return
	}
	m.model(cmp.Or(e.Model, e.ModelVersion))
	for name, value := range e.Headers {
		if strings.EqualFold(name, "openai-model") || strings.EqualFold(name, "x-openai-model") {
			m.served = value
		}
	}
	m.error(e.Error)
	for _, choice := range e.Choices {
		m.error(choice.Error)
	}
	m.whole = m.whole || e.isLast()
	if e.Usage != nil {
		m.count(e.Usage.tokens())
		for _, iteration := range e.Usage.Iterations {
			m.model(iteration.Model) // The provider may fall back on another in the middle of a reply.
		}
	}
	if e.UsageMetadata != nil {
		m.count(e.UsageMetadata.tokens())
	}
	m.event(e.Message)
	m.event(e.Response)
}

// isLast reports whether the event ends a reply. One that ends at the agent's own limit of tokens is whole too.
func (e *event) isLast() bool {
	for _, choice := range e.Choices {
		if choice.FinishReason != "" {
			return true
		}
	}
	for _, candidate := range e.Candidates {
		if candidate.FinishReason != "" {
			return true
		}
	}
	return e.Type == "message_stop" || e.Type == "response.completed" || e.Type == "response.incomplete" ||
		e.PromptFeedback.BlockReason != ""
}

func (m *meter) model(name string) {
	if name != "" && !slices.Contains(m.models, name) {
		m.models = append(m.models, name)
	}
}

// error keeps the first, which is the cause.
func (m *meter) error(text json.RawMessage) {
	if m.failure == nil && !slices.Contains([]string{"", "null", "{}", `""`, "false"}, string(text)) {
		m.failure = text
	}
}

// count takes a stream's running totals, of which a later event may leave some out.
func (m *meter) count(t task.Tokens) {
	if t.Input+t.CacheRead+t.CacheWrite > 0 {
		m.tokens.Input = t.Input
	}
	m.tokens.Output = max(m.tokens.Output, t.Output)
	m.tokens.CacheRead = max(m.tokens.CacheRead, t.CacheRead)
	m.tokens.CacheWrite = max(m.tokens.CacheWrite, t.CacheWrite)
}
