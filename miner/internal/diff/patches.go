package diff

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// Patches fills in either the patch of every file, or Excess, for diffs that
// have been through [List]. It calls done with the index of each diff that it has finished.
func Patches(ctx context.Context, repo *git.Repo, objects *git.Objects, diffs []*Diff, most task.Limits,
	done func(int)) error {
	// Some versions of git take a bare repository's attributes from HEAD,
	// which would make an old change's patch depend on today's tree.
	if err := os.WriteFile(filepath.Join(repo.View, "info", "attributes"), []byte("* !diff\n"), 0o600); err != nil {
		return err
	}
	if err := refuse(ctx, repo, diffs, most); err != nil {
		return err
	}
	return compare(ctx, repo, within(diffs), func(out *bufio.Reader) error {
		for i, d := range diffs {
			if d.Excess == "" {
				if err := d.read(out, objects, most); err != nil {
					return err
				}
			}
			done(i)
		}
		return nil
	}, "--patch", "--binary", "--full-index", "--no-ext-diff", "--no-textconv")
}

// read consumes this diff's part of git's output.
func (d *Diff) read(out *bufio.Reader, objects *git.Objects, most task.Limits) error {
	limit := int(most.PatchBytes)
	if header, err := out.ReadString('\n'); err != nil || header != d.Fix+"\n" {
		return errOutOfStep
	}
	sections, size, err := readSections(out, len(d.Fix), limit)
	if err != nil {
		return err
	}
	for i := 0; i < len(d.Files) && size <= limit; i++ {
		f := &d.Files[i]
		steps := [][2]Side{{f.Old, f.New}}
		if f.retyped {
			steps = [][2]Side{{f.Old, absent}, {absent, f.New}}
		}
		if len(sections) < len(steps) {
			return errOutOfStep
		}
		for _, step := range steps {
			text, err := asText(objects, sections[0], step[0], step[1])
			if err != nil {
				return err
			}
			f.Patch += text
			size += len(text) - len(sections[0])
			sections = sections[1:]
		}
	}
	if size > limit {
		d.Excess = patchExcess(most)
		d.Forget()
	}
	return nil
}

// Forget frees the patches.
func (d *Diff) Forget() {
	for i := range d.Files {
		d.Files[i].Patch = ""
	}
}

// readSections reads up to the next commit's id, and cuts at each file's
// header. Past the limit it only counts.
func readSections(out *bufio.Reader, idLength, limit int) (sections [][]byte, size int, err error) {
	atStart := true
	for {
		if atStart {
			// No line of a patch is an id: those of text start with a sign or a
			// space, and those of a binary hunk have another length.
			next, _ := out.Peek(idLength + 1)
			isID := len(next) > idLength && string(bytes.TrimLeft(next, "0123456789abcdef")) == "\n"
			if len(next) == 0 || isID {
				return sections, size, nil
			}
			if bytes.HasPrefix(next, []byte("diff --git ")) {
				sections = append(sections, nil)
			}
		}
		line, err := out.ReadSlice('\n')
		if errors.Is(err, io.EOF) || len(sections) == 0 {
			return nil, 0, errOutOfStep
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, 0, err
		}
		atStart = err == nil
		size += len(line)
		if size <= limit {
			sections[len(sections)-1] = append(sections[len(sections)-1], line...)
		}
	}
}

// asText returns one file's patch as valid UTF-8 without NUL, turning its hunks
// into a binary one where they are not. git cannot be asked to do that: it looks only
// for NUL, only in the first 8000 bytes, and ignores attributes on links.
func asText(objects *git.Objects, section []byte, before, after Side) (string, error) {
	if utf8.Valid(section) && !slices.Contains(section, 0) {
		return string(section), nil
	}
	// The header is ASCII, since git quotes other bytes in paths.
	header, _, _ := bytes.Cut(section, []byte("\n--- "))
	var patch strings.Builder
	fmt.Fprintf(&patch, "%s\nGIT binary patch\n", header)
	for _, side := range []Side{after, before} {
		var data []byte
		if side.isBlob() {
			var err error
			if _, data, err = objects.Read(side.ID); err != nil {
				return "", err
			}
		}
		patch.WriteString(literalHunk(data))
	}
	return patch.String(), nil
}

// literalHunk is a binary hunk that holds all of data.
func literalHunk(data []byte) string {
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	_, _ = w.Write(data) // Writing to a buffer cannot fail.
	_ = w.Close()
	hunk := gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data)), RawData: deflated.Bytes()}
	return hunk.String()
}
