package miner

import (
	"strings"
	"unicode/utf8"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/layout"
	"github.com/fixmine/fixmine/task"
)

// halves are the patches of a source file that holds tests. fix applies after tests, and may be empty.
type halves map[layout.Role]string

// splitInline sets c.inline. A new file stays whole in the fix: its tests would need its name to be guessed.
func (c *change) splitInline(objects *git.Objects, most task.Limits) error {
	for i, f := range c.diff.Files {
		if c.roles[i] != layout.Source || !layout.MayHoldTests(f.Path) || f.Old.Mode != f.New.Mode || !strings.HasPrefix(f.Old.Mode, "100") ||
			len(c.diff.Files) > most.Files || strings.ContainsFunc(f.Path, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }) {
			continue
		}
		_, before, err := objects.Read(f.Old.ID)
		if err != nil {
			return err
		}
		_, after, err := objects.Read(f.New.ID)
		if err != nil {
			return err
		}
		old, fixed := string(before), string(after)
		if int64(len(old+fixed)) > most.PatchBytes || !utf8.ValidString(old+fixed) || strings.Contains(old+fixed, "\x00") {
			continue
		}
		if tested := layout.LayTests(old, fixed); tested != old {
			if c.inline == nil {
				c.inline = map[int]halves{}
			}
			c.inline[i] = halves{layout.Test: unified(f.Path, old, tested), layout.Source: unified(f.Path, tested, fixed)}
		}
	}
	return nil
}

func unified(path, from, to string) string {
	if from == to {
		return ""
	}
	_, hunks, _ := strings.Cut(string(textdiff.Diff("a/"+path, []byte(from), "b/"+path, []byte(to))), "\n")
	return "diff --git a/" + path + " b/" + path + "\n" + hunks
}
