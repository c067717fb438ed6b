package selection

import (
	"regexp"
	"strings"
	"testing"

	"github.com/fixmine/fixmine/task"
)

func choose(dir string, filter task.Filter) string {
	tasks := []task.Task{
		{InstanceID: "a__b-1", FixCommit: strings.Repeat("a", 40), CreatedAt: "2026-01-31T23:00:00Z", Subsets: []string{"lite"}},
		{InstanceID: "a__b-2", FixCommit: strings.Repeat("b", 40), CreatedAt: "2026-02-01T00:00:00Z"},
		{InstanceID: "a__c-2", FixCommit: strings.Repeat("c", 40), Flags: []string{task.FlagRetired}},
		{InstanceID: "a__b-4", FixCommit: strings.Repeat("d", 40), Flags: []string{task.FlagRejected}},
	}
	chosen, err := New(dir, filter)
	if err != nil {
		return err.Error()
	}
	var said []string
	chosen.Warn = func(warning string) { said = append(said, warning) }
	stream := func(yield func(task.Task, error) bool) {
		for _, t := range tasks {
			if !yield(t, nil) {
				return
			}
		}
	}
	for t, err := range chosen.Of(stream) {
		if err != nil {
			return err.Error()
		}
		said = append(said, t.InstanceID)
	}
	return strings.Join(said, " ")
}

func TestWhatAFilterChooses(t *testing.T) {
	dir := t.TempDir()
	for want, filter := range map[string]task.Filter{
		"^a__b-1 a__b-2 1 task that a reviewer has rejected is left out$": {},
		"^a__b-1 a__b-2 a__c-2 a__b-4$":                                   {Retired: true, Rejected: true},
		"^a__b-1$":                                                        {Subset: "lite"},
		"^a__b-2$":                                                        {After: "2026-01"},
		"^a__b-1 a__b-2$":                                                 {IDs: []string{"bbbbbbb", "1"}},
		`^"2" names 2 tasks`:                                              {IDs: []string{"2"}},
		`^"bbbbbb" names 0 tasks`:                                         {IDs: []string{"bbbbbb"}},
		"^a reviewer has rejected a__b-4":                                 {IDs: []string{"4"}},
		`^there is no subset "light"`:                                     {Subset: "light"},
		"^--after: ":                                                      {After: "soon"},
	} {
		if got := choose(dir, filter); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%+v: got %q, want %q", filter, got, want)
		}
	}
}
