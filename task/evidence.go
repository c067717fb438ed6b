package task

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Evidence is the ground for one of a task's flags.
type Evidence struct {
	Flag string `json:"flag"`
	// File and Line are a place in the tree after the fix, where there is one, and Text is what stands there.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Name is the name or the words in question.
	Name string `json:"name,omitempty"`
	Why  string `json:"why"`
}

// ReadEvidence decodes [Task.Evidence]. What does not decode is none.
func (t Task) ReadEvidence() (all []Evidence) {
	_ = json.Unmarshal([]byte(t.Evidence), &all)
	return all
}

// SetEvidence replaces [Task.Evidence], sorted by flag, and adds the flag of each.
func (t *Task) SetEvidence(all []Evidence) {
	all = append([]Evidence{}, all...)
	slices.SortStableFunc(all, func(a, b Evidence) int { return cmp.Compare(a.Flag, b.Flag) })
	text, _ := json.Marshal(all) // It has only text and whole numbers.
	t.Evidence = string(text)
	for _, e := range all {
		t.AddFlag(e.Flag)
	}
}

// Has reports whether the task has a flag.
func (t Task) Has(flag string) bool { return slices.Contains(t.Flags, flag) }

// Unflag removes flags, with their evidence.
func (t *Task) Unflag(flags ...string) {
	t.Flags = without(t.Flags, flags...)
	t.SetEvidence(slices.DeleteFunc(t.ReadEvidence(), func(e Evidence) bool { return slices.Contains(flags, e.Flag) }))
}
