package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/fixmine/fixmine/task"
)

// event is a whole reply, or one event of a stream, in any of the protocols.
type event struct {
	Model, ModelVersion string
	Message, Response   *event
	Error               json.RawMessage
	Usage               *struct {
		Input      int64  `json:"input_tokens"`
		Output     int64  `json:"output_tokens"`
		CacheRead  int64  `json:"cache_read_input_tokens"`
		CacheWrite int64  `json:"cache_creation_input_tokens"`
		Prompt     int64  `json:"prompt_tokens"`
		Completion int64  `json:"completion_tokens"`
		OfInput    cached `json:"input_tokens_details"`
		OfPrompt   cached `json:"prompt_tokens_details"`
	}
	UsageMetadata *struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount int64 }
}

type cached struct {
	Tokens int64 `json:"cached_tokens"`
}

// meter reads a reply as it passes.
type meter struct {
	models []string
	tokens task.Tokens
	// failure is an error that the reply itself reports.
	failure []byte
	// data is the event so far, and plain what is in no event.
	data, plain []byte
}

func (m *meter) line(line []byte) {
	switch data, isData := bytes.CutPrefix(line, []byte("data:")); {
	case isData:
		m.data = append(m.data, data...)
	case len(bytes.TrimSpace(line)) == 0:
		m.take(m.data)
		m.data = m.data[:0]
	case !bytes.HasPrefix(line, []byte("event:")) && len(m.plain) < maxBody:
		m.plain = append(m.plain, line...)
	}
}

func (m *meter) end() {
	m.take(m.data)
	m.take(m.plain)
}

// take reads what fits: a field has other types in other events.
func (m *meter) take(text []byte) {
	events := make([]event, 1)
	if text = bytes.TrimSpace(text); bytes.HasPrefix(text, []byte("[")) {
		_ = json.Unmarshal(text, &events)
	} else {
		_ = json.Unmarshal(text, &events[0])
	}
	for _, e := range events {
		m.event(&e)
	}
}

func (m *meter) event(e *event) {
	if e == nil {
		return
	}
	if name := cmp.Or(e.Model, e.ModelVersion); name != "" && !slices.Contains(m.models, name) {
		m.models = append(m.models, name)
	}
	if len(e.Error) > 0 && string(e.Error) != "null" {
		m.failure = e.Error
	}
	var t task.Tokens
	if u := e.Usage; u != nil { // OpenAI counts cached tokens as input too, and Anthropic does not.
		within := u.OfInput.Tokens + u.OfPrompt.Tokens
		t = task.Tokens{Input: max(u.Input, u.Prompt) - within, Output: max(u.Output, u.Completion), CacheRead: max(u.CacheRead, within), CacheWrite: u.CacheWrite}
	} else if u := e.UsageMetadata; u != nil {
		t = task.Tokens{Input: u.PromptTokenCount - u.CachedContentTokenCount, Output: u.CandidatesTokenCount + u.ThoughtsTokenCount, CacheRead: u.CachedContentTokenCount}
	}
	// A stream's counts are running totals, and a later event may leave some out.
	old := m.tokens
	if t.Input+t.CacheRead > 0 {
		old.Input = t.Input
	}
	m.tokens = task.Tokens{Input: old.Input, Output: max(t.Output, old.Output), CacheRead: max(t.CacheRead, old.CacheRead), CacheWrite: max(t.CacheWrite, old.CacheWrite)}
	m.event(e.Message)
	m.event(e.Response)
}
