package runs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/task"
)

// Drift is the part of a harness that can change in the middle of a run without the user's
// doing: by an upgrade of fixmine, or on a machine with another amount of memory.
type Drift struct {
	Prompt      string `json:"prompt"`
	Preset      string `json:"preset,omitempty"`
	MemoryBytes int64  `json:"memory_bytes"`
}

// DriftOf picks that part.
func DriftOf(h task.Harness) Drift { return Drift{h.Prompt, h.Preset, h.Limits.MemoryBytes} }

// Onto returns the harness with that part replaced.
func (d Drift) Onto(h task.Harness) task.Harness {
	h.Prompt = d.Prompt
	h.Preset = d.Preset
	h.Limits.MemoryBytes = d.MemoryBytes
	return h
}

// Conflicts lists the differences that keep two harnesses out of one run. A new release of the
// dataset or of fixmine is no conflict. Nor is the memory limit, unless it is among the limits that the user gave.
func Conflicts(a, b task.Harness, given task.Limits) []string {
	a.Limits = limits.Complete(a.Limits)
	b.Limits = limits.Complete(b.Limits)
	except := []string{"dataset", "grader", "prompt", "preset"}
	if given.MemoryBytes == 0 {
		except = append(except, "memory_bytes")
	}
	return Differences(a, b, except...)
}

// Differences describes each setting in which two harnesses differ, except those named.
func Differences(a, b task.Harness, except ...string) []string {
	left := Settings(a)
	right := Settings(b)
	both := maps.Clone(left)
	maps.Copy(both, right)
	show := func(value string) string { return language.Summary(cmp.Or(value, "none")) }
	found := []string{}
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if left[name] != right[name] && !slices.Contains(except, name) {
			found = append(found, fmt.Sprintf("%s: %s against %s", name, show(left[name]), show(right[name])))
		}
	}
	return found
}

// Settings returns a harness's settings and limits as one line of text each, by their JSON keys.
func Settings(h task.Harness) map[string]string {
	settings := map[string]string{}
	for _, part := range []any{h, h.Limits} {
		var values map[string]json.RawMessage
		text, _ := json.Marshal(part) // It has only text and finite numbers.
		_ = json.Unmarshal(text, &values)
		for name, value := range values {
			spelled := string(value)
			_ = json.Unmarshal(value, &spelled) // A value that is not a string stays as JSON has it.
			settings[name] = strings.Join(strings.Fields(spelled), " ")
		}
	}
	delete(settings, "limits")
	return settings
}
