package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// outline is a transcript that is one JSON object, without its long list.
type outline struct {
	// mini-swe-agent
	instanceID string
	info       *struct {
		Submission string
		Config     struct {
			Environment struct{ Cwd string }
			Model       struct {
				Name string `json:"model_name"`
			}
		}
	}
	hasToolCalls bool
	// ATIF
	isATIF bool
	agent  struct {
		Model string `json:"model_name"`
	}
	// messages and steps are the offsets of those lists, or zero.
	messages, steps int64
}

// document reads the formats that are one JSON object. It leaves Format empty for any other.
func (t *Transcript) document(ctx context.Context, text io.ReaderAt) error {
	var o outline
	err := o.read(valuesAt(ctx, text, 0))
	switch {
	case errors.Is(err, errRecord) && o.messages+o.steps > 0:
		return err
	case err != nil:
		return ctx.Err()
	case o.isATIF:
		t.Format = "atif"
		t.Asked = o.agent.Model
		if o.steps == 0 {
			return nil
		}
		return valuesAt(ctx, text, o.steps).list(func(step json.RawMessage) { t.atif(decode[atifStep](step)) })
	case o.info == nil || o.messages == 0:
		return nil
	}
	t.Format = "mini-swe-agent"
	t.InstanceID = o.instanceID
	t.Patch = o.info.Submission
	t.Dir = o.info.Config.Environment.Cwd
	t.Asked = o.info.Config.Model.Name
	talk := conversation{Transcript: t, fenced: !o.hasToolCalls}
	return valuesAt(ctx, text, o.messages).list(func(raw json.RawMessage) {
		m := decode[struct {
			message
			Extra struct{ Response struct{ Model string } }
		}](raw)
		t.reply(cmp.Or(m.Extra.Response.Model, m.Model))
		talk.add(m.message)
	})
}

func (o *outline) read(v *values) error {
	if err := v.expect('{'); err != nil {
		return err
	}
	for v.More() {
		key, err := v.Token()
		if err != nil {
			return err
		}
		if err := o.field(v, key); err != nil {
			return err
		}
	}
	if v.expect('}') != nil || !v.atEnd() {
		return ErrFormat
	}
	return nil
}

func (o *outline) field(v *values, key json.Token) error {
	if key == "messages" || key == "steps" {
		if token, err := v.Token(); err != nil || token != json.Delim('[') {
			return err
		}
	}
	switch key {
	case "messages":
		o.messages = v.offset() - 1
		return v.elements(func(raw json.RawMessage) {
			o.hasToolCalls = o.hasToolCalls || callsATool(decode[message](raw))
		})
	case "steps":
		o.steps = v.offset() - 1
		return v.elements(func(raw json.RawMessage) {
			o.isATIF = o.isATIF || decode[struct{ Source string }](raw).Source != ""
		})
	}
	raw, err := v.next()
	switch key {
	case "instance_id":
		o.instanceID = decode[string](raw)
	case "schema_version":
		o.isATIF = o.isATIF || strings.HasPrefix(decode[string](raw), "ATIF")
	case "info":
		_ = json.Unmarshal(raw, &o.info) // What fits is read.
	case "agent":
		_ = json.Unmarshal(raw, &o.agent)
	}
	return err
}

func callsATool(m message) bool {
	var t Transcript
	t.message(m)
	return len(t.Calls) > 0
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
