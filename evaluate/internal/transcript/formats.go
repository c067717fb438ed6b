package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrFormat is the error for a text that is no transcript.
var ErrFormat = errors.New("it is no transcript of Claude Code, Codex, Gemini CLI or mini-swe-agent, and no ATIF")

// Parse reads a transcript in any of the formats. Lines that are no JSON are passed
// over, since an agent that is ended stops in the middle of one.
func Parse(text []byte) (*Transcript, error) {
	t := &Transcript{}
	if t.document(text) {
		return t, nil
	}
	events := decode[[]json.RawMessage](text)
	for rest, isList := text, len(events) > 0; len(rest) > 0 && !isList; {
		values := json.NewDecoder(bytes.NewReader(rest))
		var event json.RawMessage
		if values.Decode(&event) == nil {
			events, rest = append(events, event), rest[values.InputOffset():]
		} else {
			if rest = bytes.TrimLeft(rest, " \t\n"); bytes.HasPrefix(rest, []byte("{")) {
				t.Damaged++
			}
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
	}
	for _, event := range events {
		t.event(event)
	}
	if t.Format == "" {
		return nil, ErrFormat
	}
	return t, nil
}

// document reads the formats that are one JSON value.
func (t *Transcript) document(text []byte) bool {
	d := decode[struct {
		// mini-swe-agent
		InstanceID string `json:"instance_id"`
		Messages   []json.RawMessage
		Info       *struct {
			Submission string
			Config     struct {
				Environment struct{ Cwd string }
				Model       struct {
					Name string `json:"model_name"`
				}
			}
		}
		// ATIF
		Schema string `json:"schema_version"`
		Agent  struct {
			Model string `json:"model_name"`
		}
		Steps []atifStep
	}](text)
	switch {
	case strings.HasPrefix(d.Schema, "ATIF") || len(d.Steps) > 0 && d.Steps[0].Source != "":
		t.Format, t.Asked = "atif", d.Agent.Model
		for _, step := range d.Steps {
			t.atif(step)
		}
	case d.Info != nil && d.Messages != nil:
		t.Format, t.InstanceID, t.Patch = "mini-swe-agent", d.InstanceID, d.Info.Submission
		t.Dir, t.Asked = d.Info.Config.Environment.Cwd, d.Info.Config.Model.Name
		var messages []message
		for _, raw := range d.Messages {
			m := decode[message](raw)
			t.reply(cmp.Or(decode[struct{ Extra struct{ Response message } }](raw).Extra.Response.Model, m.Model))
			t.message(m)
			messages = append(messages, m)
		}
		t.conversation(messages, len(t.Calls) == 0)
	}
	return t.Format != ""
}

type atifStep struct {
	Source    string
	Model     string `json:"model_name"`
	ToolCalls []struct {
		ID        string `json:"tool_call_id"`
		Name      string `json:"function_name"`
		Arguments json.RawMessage
	} `json:"tool_calls"`
	Observation struct {
		Results []struct {
			ID      string `json:"source_call_id"`
			Content json.RawMessage
		}
	}
}

func (t *Transcript) atif(step atifStep) {
	t.reply(step.Model)
	for _, call := range step.ToolCalls {
		t.call(call.ID, call.Name, call.Arguments)
	}
	for _, result := range step.Observation.Results {
		t.answer(result.ID, textOf(result.Content), false)
		for _, call := range step.ToolCalls {
			if result.ID == "" { // One screen answers all of the step's calls.
				t.answer(call.ID, textOf(result.Content), false)
			}
		}
	}
}

// event reads a line of the formats that are JSON Lines.
func (t *Transcript) event(raw json.RawMessage) {
	e := decode[struct {
		Type, Subtype, Cwd, Model, Status string
		Message                           message
		Payload, Item                     json.RawMessage
		ToolName                          string `json:"tool_name"`
		ToolID                            string `json:"tool_id"`
		Parameters, Output                json.RawMessage
		Stats                             struct{ Models map[string]struct{} }
	}](raw)
	switch {
	case e.Type == "system" && e.Subtype == "init":
		t.Format, t.Dir, t.Asked = "claude-code", e.Cwd, e.Model
	case (e.Type == "assistant" || e.Type == "user") && e.Message.Content != nil:
		t.Format, t.Dir = "claude-code", cmp.Or(t.Dir, e.Cwd)
		t.reply(e.Message.Model)
		t.message(e.Message)
	case e.Type == "session_meta", e.Type == "turn_context":
		context := decode[struct{ Cwd, Model string }](e.Payload)
		t.Format, t.Dir, t.Asked = "codex", cmp.Or(t.Dir, context.Cwd), cmp.Or(t.Asked, context.Model)
	case e.Type == "response_item":
		t.Format = "codex"
		t.message(decode[message](e.Payload))
	case e.Type == "thread.started", strings.HasPrefix(e.Type, "item."):
		t.Format = "codex"
		t.codexItem(e.Item, e.Type == "item.completed")
	case e.Type == "init":
		t.Format, t.Asked = "gemini-cli", e.Model
	case e.Type == "tool_use" && e.ToolName != "":
		t.Format = "gemini-cli"
		t.call(e.ToolID, e.ToolName, e.Parameters)
	case e.Type == "tool_result":
		t.answer(e.ToolID, textOf(e.Output), e.Status == "error")
	}
	for _, model := range slices.Sorted(maps.Keys(e.Stats.Models)) {
		t.reply(model)
	}
}

func (t *Transcript) codexItem(raw json.RawMessage, completed bool) {
	item := decode[struct {
		ID, Type, Command, Status, Tool string
		Output                          string `json:"aggregated_output"`
		ExitCode                        int    `json:"exit_code"`
		Arguments                       json.RawMessage
		Changes                         []struct{ Path, Kind string }
	}](raw)
	switch {
	case item.Type == "command_execution":
		t.call(item.ID, "bash", encode(item.Command))
	case item.Type == "mcp_tool_call":
		t.call(item.ID, item.Tool, item.Arguments)
	case item.Type == "web_search" && completed:
		t.call(item.ID, "web_search", raw)
		return
	case item.Type == "file_change" && completed:
		var patch strings.Builder
		for _, change := range item.Changes {
			fmt.Fprintf(&patch, "*** %s File: %s\n", cmp.Or(map[string]string{"add": "Add", "delete": "Delete"}[change.Kind], "Update"), change.Path)
		}
		t.call(item.ID, "apply_patch", encode(patch.String()))
	}
	if completed {
		t.answer(item.ID, item.Output, item.ExitCode != 0 || item.Status == "failed")
	}
}
