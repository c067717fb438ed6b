package task

import "encoding/json"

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

// SetEvidence replaces [Task.Evidence], and adds the flag of each.
func (t *Task) SetEvidence(all []Evidence) {
	text, _ := json.Marshal(append([]Evidence{}, all...)) // It has only text and whole numbers.
	t.Evidence = string(text)
	for _, e := range all {
		t.AddFlag(e.Flag)
	}
}
