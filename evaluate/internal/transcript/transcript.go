// Package transcript reads what an agent did, as a list of tool calls: from the
// files that agents write, and from the conversations that they send to a model.
package transcript

import (
	"encoding/json"
	"slices"
	"strings"
)

// Call is one use of a tool, with what came back.
type Call struct {
	Tool string `json:"tool"`
	// Input is JSON: the arguments, or one string.
	Input  json.RawMessage `json:"input,omitempty"`
	Output string          `json:"output,omitempty"`
	// Answered says that there is an output, and Failed that it is an error's.
	Answered bool `json:"answered,omitempty"`
	Failed   bool `json:"failed,omitempty"`
}

// Reply is a model that answered, and the number of the first call that it can have made.
type Reply struct {
	Model string
	Step  int
}

// Transcript is one trial's record. Each field but Calls may be empty.
type Transcript struct {
	Format     string
	InstanceID string
	// Dir is the folder that the agent worked in, and Asked the model that it was to use.
	Dir, Asked string
	Replies    []Reply
	Calls      []Call
	Patch      string
	// Damaged counts the lines that start as a record and are no JSON.
	Damaged int

	// known finds a call by its id and input, and latest by its id alone.
	known, latest map[string]int
}

// call adds a call, unless it is there: each request repeats the conversation so far.
func (t *Transcript) call(id, tool string, input json.RawMessage) {
	if t.known == nil {
		t.known, t.latest = map[string]int{}, map[string]int{}
	}
	var inner string
	if json.Unmarshal(input, &inner) == nil && strings.HasPrefix(strings.TrimSpace(inner), "{") && json.Valid([]byte(inner)) {
		input = json.RawMessage(inner)
	}
	key := id + "\x00" + tool + "\x00" + string(input)
	if _, seen := t.known[key]; !seen {
		t.known[key], t.Calls = len(t.Calls), append(t.Calls, Call{Tool: tool, Input: input})
	}
	t.latest[id] = t.known[key]
}

// answer keeps the first output, since an agent shortens old ones to save room.
func (t *Transcript) answer(id, output string, failed bool) {
	if i, ok := t.latest[id]; ok && !t.Calls[i].Answered {
		t.Calls[i].Output, t.Calls[i].Answered, t.Calls[i].Failed = output, true, failed || saysFailed.MatchString(output)
	}
}

func (t *Transcript) reply(model string) {
	if model != "" && model != "<synthetic>" && !slices.ContainsFunc(t.Replies, func(r Reply) bool { return r.Model == model }) {
		t.Replies = append(t.Replies, Reply{model, len(t.Calls) + 1})
	}
}

// Shell is a call of a shell command.
func Shell(command, output string, failed bool) Call {
	return Call{Tool: "bash", Input: encode(command), Output: output, Answered: true, Failed: failed}
}

func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // It is only given text.
	return encoded
}
