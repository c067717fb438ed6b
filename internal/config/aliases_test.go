package config

import (
	"strings"
	"testing"
)

func TestAliasesAreBounded(t *testing.T) {
	entry := "repositories:\n- &entry {repo: a, branches: [" + strings.Repeat("b,", 5000) + "]}\n"
	for name, c := range map[string]struct {
		text    string
		refused bool
	}{
		"a few":      {entry + strings.Repeat("- *entry\n", 10), false},
		"thousands":  {entry + strings.Repeat("- *entry\n", 5000), true},
		"long words": {"ref: &word " + strings.Repeat("a", 50_000) + "\nbranches: [" + strings.Repeat("*word,", 5000) + "]", true},
		"a circle":   {"repositories: &all [*all]", true},
	} {
		_, err := parse([]byte(c.text), "")
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "aliases") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
