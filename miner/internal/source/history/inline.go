package history

import (
	"errors"
	"path"
	"strings"
	"unicode/utf8"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/language/layout"
	"github.com/fixmine/fixmine/miner/internal/diff"
	"github.com/fixmine/fixmine/miner/internal/source"
)

// halves are the patches of a source file that holds tests. The fix applies after the tests. Either may be empty.
type halves map[layout.Role]string

// splitInline finds the tests that are inside source files. It sets c.inline, and corrects c.roles.
func (c *change) splitInline(objects *git.Objects, rules source.Rules) error {
	if len(c.diff.Files) > rules.Limits.Files || c.Base == nil {
		return nil
	}
	c.inline = map[int]halves{}
	reader := treeReader{objects: objects}
	base := reader.at(c.Base.ID)
	fix := reader.at(c.Fix.ID)
	for i, f := range c.diff.Files {
		regular := isRegular(f.New) && (isRegular(f.Old) || !f.Old.Exists())
		if c.roles[i] != layout.Source || !layout.MayHoldTests(f.Path) || !regular {
			continue
		}
		old := reader.read(f.Old)
		fixed := reader.read(f.New)
		both := old + fixed
		if int64(len(both)) > 2*rules.Limits.PatchBytes || !utf8.ValidString(both) || strings.Contains(both, "\x00") {
			continue
		}
		inline := fix.InlineTests(f.Path)
		onlyTests := inline.OnlyTests(f.Path) && (!f.Old.Exists() || base.InlineTests(f.Path).OnlyTests(f.Path))
		if onlyTests && !rules.Layout.NamesAsSource(f.Path) {
			c.roles[i] = layout.Test
			continue
		}
		if parts := splitFile(f, old, fixed, inline); parts != nil {
			c.inline[i] = parts
		}
	}
	return reader.err
}

func isRegular(side diff.Side) bool { return strings.HasPrefix(side.Mode, "100") }

// splitFile is nil for a file that goes to the fix as it is. The tests of a module
// that the fix brings are in neither half: a right patch need not have that module.
func splitFile(f diff.File, old, fixed string, fix language.InlineTests) halves {
	from := git.QuotePath("a/" + f.Path)
	to := git.QuotePath("b/" + f.Path)
	header := "diff --git " + from + " " + to + "\n"
	if !f.Old.Exists() {
		kept := fix.WithoutTests(fixed)
		if kept == fixed {
			return nil
		}
		return halves{layout.Source: header + "new file mode " + f.New.Mode + "\n" + unified("/dev/null", "", to, kept)}
	}
	kept := fix.WithoutNewModulesTests(old, fixed)
	tested := fix.LayTests(f.Path, old, kept)
	if tested == old && kept == fixed {
		return nil
	}
	parts := halves{}
	if tested != old {
		parts[layout.Test] = header + unified(from, old, to, tested)
	}
	patch := unified(from, tested, to, kept)
	if f.Old.Mode != f.New.Mode {
		patch = "old mode " + f.Old.Mode + "\nnew mode " + f.New.Mode + "\n" + patch
	}
	if patch != "" {
		parts[layout.Source] = header + patch
	}
	return parts
}

// unified is empty for texts that are the same.
func unified(oldName, oldText, newName, newText string) string {
	_, hunks, _ := strings.Cut(string(textdiff.Diff(oldName, []byte(oldText), newName, []byte(newText))), "\n")
	return hunks
}

// treeReader reads the files of commits, and keeps its first error.
type treeReader struct {
	objects *git.Objects
	err     error
}

func (r *treeReader) read(side diff.Side) string {
	if !side.Exists() || r.err != nil {
		return ""
	}
	var data []byte
	_, data, r.err = r.objects.Read(side.ID)
	return string(data)
}

// object is nil where there is none of that kind.
func (r *treeReader) object(name, kind string) []byte {
	if r.err != nil || strings.ContainsAny(name, "\r\n") {
		return nil
	}
	found, data, err := r.objects.Read(name)
	if !errors.Is(err, git.ErrMissing) {
		r.err = err
	}
	if found != kind {
		return nil
	}
	return data
}

func (r *treeReader) at(commit string) *layout.Tree {
	return layout.NewTree(language.Tree{
		Read: func(name string) string {
			if strings.HasPrefix(name, "../") { // git would exit on a path outside the repository.
				return ""
			}
			return string(r.object(commit+":"+name, "blob"))
		},
		List: func(dir string) []string {
			inside := dir
			if dir == "." {
				inside = ""
			}
			var names []string
			for _, entry := range git.ParseTree(r.object(commit+":"+inside, "tree")) {
				names = append(names, path.Join(dir, entry.Path))
			}
			return names
		},
	})
}
