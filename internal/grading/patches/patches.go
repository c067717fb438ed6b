// Package patches reads a patch in the forms in which people and agents hand one in,
// and restates it for git. It is lenient about form, and never about content: each line
// of context must be in the file, and a patch with two meanings is refused.
package patches

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/git"
)

// unfit is the error for a patch that does not fit the tree.
func unfit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", seal.ErrPatch, fmt.Sprintf(format, args...))
}

// Patch is a parsed patch.
type Patch struct {
	sections []*section
	// converted says that the patch's own line ends or colours had to be undone.
	converted bool
}

// Regular reports whether git reads the patch as its author meant it. For other forms git
// can succeed with another meaning: it cuts a directory off a name that has no prefix, passes
// over the lines that a hunk's header does not count, and moves a hunk to the file's end.
func (p Patch) Regular() bool {
	irregular := func(s *section) bool {
		misread := slices.ContainsFunc(s.hunks, func(h hunk) bool { return h.miscounted || h.lacksContext() })
		return misread || !s.hasUsualPrefixes()
	}
	return !p.converted && !slices.ContainsFunc(p.sections, irregular)
}

// Restate returns a patch with the same effect on base that git applies. read gives the contents
// of a file of base. skipped names the binary files that the patch mentions without their contents.
func (p Patch) Restate(base seal.Files, read func(git.Entry) (string, error)) (text string, skipped []string, err error) {
	if len(p.sections) == 0 {
		return "", nil, unfit("it holds no diff")
	}
	files := &files{entries: maps.Clone(base), read: read, changed: map[string]string{}}
	var out strings.Builder
	for _, s := range p.sections {
		from, to, err := s.paths(files)
		if err != nil {
			return "", nil, err
		}
		if s.stub && to != "" {
			skipped = append(skipped, to)
			continue
		}
		if err := s.restate(&out, files, from, to); err != nil {
			return "", nil, err
		}
	}
	return out.String(), skipped, nil
}

// restate writes the change of one file. from is empty for a new file, and to for a deleted one.
func (s *section) restate(out *strings.Builder, files *files, from, to string) error {
	oldMode := files.entries[from].Mode
	mode := cmp.Or(s.mode, oldMode, "100644")
	if len(s.binary) > 0 {
		writeHeader(out, from, to, oldMode, mode, s.copied)
		out.WriteString(s.index + strings.Join(s.binary, "") + "\n")
		files.move(from, to, mode, "", s.copied)
		return nil
	}
	before, err := files.text(from)
	if err != nil {
		return err
	}
	after, err := apply(before, s.hunks)
	if err != nil {
		return unfit("%q: %v", cmp.Or(from, to), err)
	}
	if to == "" && len(s.hunks) > 0 && after != "" {
		return unfit("%q is to be deleted, but holds lines that the patch does not have", from)
	}
	if to == "" {
		after = ""
	}
	if from == to && before == after && mode == oldMode {
		return nil
	}
	writeHeader(out, from, to, oldMode, mode, s.copied)
	writeWhole(out, from, to, before, after)
	files.move(from, to, mode, after, s.copied)
	return nil
}

func writeHeader(out *strings.Builder, from, to, oldMode, mode string, copied bool) {
	switch {
	case from == "":
		fmt.Fprintf(out, "diff --git %s %s\nnew file mode %s\n", git.QuotePath("a/"+to), git.QuotePath("b/"+to), mode)
		return
	case to == "":
		fmt.Fprintf(out, "diff --git %s %s\ndeleted file mode %s\n", git.QuotePath("a/"+from), git.QuotePath("b/"+from), oldMode)
		return
	}
	fmt.Fprintf(out, "diff --git %s %s\n", git.QuotePath("a/"+from), git.QuotePath("b/"+to))
	if mode != oldMode {
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", oldMode, mode)
	}
	verb := "rename"
	if copied {
		verb = "copy"
	}
	if from != to {
		fmt.Fprintf(out, "%s from %s\n%s to %s\n", verb, git.QuotePath(from), verb, git.QuotePath(to))
	}
}

// writeWhole writes one hunk that replaces the whole file, so that git has nothing to search for.
func writeWhole(out *strings.Builder, from, to, before, after string) {
	if before == after {
		return
	}
	name := func(prefix, file string) string {
		if file == "" {
			return devNull
		}
		return git.QuotePath(prefix + file)
	}
	removed := slices.Collect(strings.Lines(before))
	added := slices.Collect(strings.Lines(after))
	fmt.Fprintf(out, "--- %s\n+++ %s\n", name("a/", from), name("b/", to))
	fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n", min(len(removed), 1), len(removed), min(len(added), 1), len(added))
	writeLines(out, "-", removed)
	writeLines(out, "+", added)
}

func writeLines(out *strings.Builder, mark string, lines []string) {
	for _, text := range lines {
		out.WriteString(mark + text)
		if !strings.HasSuffix(text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && strings.HasPrefix(name, `"`) {
		return plain
	}
	return name
}
