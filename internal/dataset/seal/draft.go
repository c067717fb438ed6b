package seal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/fixmine/fixmine/internal/git"
)

// Draft is a tree that is put together from the base, in a temporary repository that
// sandboxed code has never had access to.
type Draft struct {
	ctx  context.Context
	ix   index
	base string
}

// Files holds the entries of a tree by path. A missing file is the zero entry.
type Files map[string]git.Entry

// Draft calls use with a draft that starts as the base, and is gone afterwards.
func (s *Snapshot) Draft(ctx context.Context, use func(*Draft) error) error {
	dir, err := os.MkdirTemp("", "fixmine-draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return s.withRepository(ctx, dir, nil, func(_ *checkout, ix index) error {
		return use(&Draft{ctx: ctx, ix: ix, base: s.record.Tree})
	})
}

// Load resets the draft to the base, applies the patches as [Snapshot.Checkout] does, and returns its files.
func (d *Draft) Load(patches ...string) (Files, error) {
	if err := errors.Join(d.ix.load(d.ctx, d.base), d.ix.applyAll(d.ctx, patches)); err != nil {
		return nil, err
	}
	entries, err := d.ix.entries(d.ctx)
	files := Files{}
	for _, entry := range entries {
		files[entry.Path] = entry
	}
	return files, err
}

// Text returns the contents of an entry of any tree that was loaded. A missing file is empty.
func (d *Draft) Text(entry git.Entry) (string, error) {
	if entry.ID == "" || entry.Mode == git.ModeSubmodule {
		return "", nil
	}
	return d.ix.run(d.ctx, "", "cat-file", "blob", entry.ID)
}

// WithText returns the entry with other contents.
func (d *Draft) WithText(entry git.Entry, text string) (git.Entry, error) {
	id, err := d.ix.run(d.ctx, text, "hash-object", "-w", "--no-filters", "--stdin")
	entry.ID = strings.TrimSpace(id)
	return entry, err
}

// Set gives each path its entry, in place of whatever is in the way.
func (d *Draft) Set(files Files) error { return d.ix.set(d.ctx, files) }

// Tree returns the id of the tree that the draft is now.
func (d *Draft) Tree() (string, error) { return d.ix.writeTree(d.ctx) }

// Mentioning returns the text files of a tree that hold a word.
func (d *Draft) Mentioning(tree, word string) ([]string, error) {
	names, err := d.ix.search(d.ctx, "", nil,
		"grep", "--files-with-matches", "-z", "-I", "--fixed-strings", "--word-regexp", "-e", word, tree)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, tree+":")
	}
	return names, err
}

// Ignored returns those of the paths that the base's own ignore files match.
func (d *Draft) Ignored(base Files, names []string) (map[string]bool, error) {
	var lists []git.Entry
	for _, entry := range base {
		if path.Base(entry.Path) == ".gitignore" && entry.Mode != git.ModeSymlink {
			lists = append(lists, entry)
		}
	}
	if _, err := d.ix.run(d.ctx, pathList(lists), "checkout-index", "--force", "-z", "--stdin"); err != nil {
		return nil, err
	}
	var input strings.Builder
	for _, name := range names {
		input.WriteString("./" + name + "\x00") // Otherwise git takes a leading colon for pathspec magic.
	}
	env := []string{"GIT_LITERAL_PATHSPECS=0"} // check-ignore refuses to run with literal pathspecs.
	found, err := d.ix.search(d.ctx, input.String(), env, "check-ignore", "--no-index", "-z", "--stdin")
	ignored := map[string]bool{}
	for _, name := range found {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored, err
}

// Take adds files and links of a work tree, as `git add` would. They are copied
// first, since git must not run where sandboxed code has written.
func (d *Draft) Take(from *os.Root, names []string) error {
	dir, err := os.MkdirTemp(d.ix.gitDir, "work")
	if err != nil {
		return err
	}
	to, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, name := range names {
		if err := copyEntry(from, to, name); err != nil {
			return err
		}
	}
	ix := index{gitDir: d.ix.gitDir, workTree: dir}
	_, err = ix.run(d.ctx, strings.Join(names, "\x00"), "update-index", "--add", "--replace", "-z", "--stdin")
	return err
}

func copyEntry(from, to *os.Root, name string) error {
	info, err := from.Lstat(name)
	if err := errors.Join(err, to.MkdirAll(path.Dir(name), 0o755)); err != nil {
		return err
	}
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := from.Readlink(name)
		return errors.Join(err, to.Symlink(target, name))
	case info.Mode().IsRegular():
		data, err := from.ReadFile(name)
		return errors.Join(err, to.WriteFile(name, data, 0o644|info.Mode()&0o111))
	}
	return fmt.Errorf("%q is no file", name)
}

// Patch returns the diff from the base to the draft. It is valid UTF-8: a file whose
// diff would not be is given as a binary patch.
func (d *Draft) Patch() (string, error) {
	const head = "\ndiff --git "
	diff := func() (string, error) {
		return d.ix.run(d.ctx, "",
			"diff-index", "--cached", "--patch", "--binary", "--no-renames", "--no-ext-diff", "--no-textconv", d.base)
	}
	text, err := diff()
	if err != nil || utf8.ValidString(text) {
		return text, err
	}
	if err := writeFile(d.ix.gitDir, "info/attributes", "* -diff\n"); err != nil {
		return "", err
	}
	binary, err := diff()
	files := strings.Split(text+"\x00", head)
	asBinary := strings.Split(binary+"\x00", head)
	for i := range min(len(files), len(asBinary)) {
		if !utf8.ValidString(files[i]) {
			files[i] = asBinary[i]
		}
	}
	return strings.TrimSuffix(strings.Join(files, head), "\x00"), err
}
