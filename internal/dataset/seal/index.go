package seal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/fixmine/fixmine/internal/git"
)

// ErrPatch is wrapped by the error for a patch that does not apply.
var ErrPatch = errors.New("the patch does not apply")

// index is the git index of a repository that this package made. Such a
// repository's config names no filter, so attributes cannot start a command.
type index struct {
	gitDir, workTree string
}

// output runs git on the index. A failure is a [git.Failure], and comes with git's exit code.
func (ix index) output(ctx context.Context, stdin string, env []string, args ...string) (result, error) {
	var stderr strings.Builder
	cmd := git.Command(ctx, ix.workTree, args...)
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_DIR=" + ix.gitDir, "GIT_WORK_TREE=" + ix.workTree}, env)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = git.Failure(ctx, args[0], err, stderr.String())
	}
	return result{stdout: string(out), stderr: stderr.String(), code: cmd.ProcessState.ExitCode()}, err
}

type result struct {
	stdout, stderr string
	code           int
}

func (ix index) run(ctx context.Context, stdin string, args ...string) (string, error) {
	ran, err := ix.output(ctx, stdin, nil, args...)
	return ran.stdout, err
}

// search runs a command that prints names which end in NUL, and exits with 1 when it finds none.
func (ix index) search(ctx context.Context, stdin string, env []string, args ...string) ([]string, error) {
	ran, err := ix.output(ctx, stdin, env, args...)
	if err != nil && ran.code != 1 {
		return nil, err
	}
	return strings.FieldsFunc(ran.stdout, func(r rune) bool { return r == 0 }), nil
}

func (ix index) writeTree(ctx context.Context) (string, error) {
	id, err := ix.run(ctx, "", "write-tree")
	return strings.TrimSpace(id), err
}

func (ix index) load(ctx context.Context, tree string) error {
	_, err := ix.run(ctx, "", "read-tree", tree)
	return err
}

// machineFault matches what git says when the disk, not the patch, is to blame.
var machineFault = regexp.MustCompile(`(?m): (No space left on device|Disk quota exceeded|Input/output error)$` +
	`|^fatal: Out of memory|[Uu]nable to write new index`)

// applyAll patches only the index, so that no conversion of line endings affects whether a patch matches.
func (ix index) applyAll(ctx context.Context, patches []string) error {
	for _, patch := range patches {
		if strings.TrimSpace(patch) == "" {
			continue
		}
		ran, err := ix.output(ctx, patch, nil, "apply", "--cached", "--whitespace=nowarn", "-")
		if ran.code > 0 && ctx.Err() == nil && !machineFault.MatchString(ran.stderr) {
			return fmt.Errorf("%w: %w", ErrPatch, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (ix index) entries(ctx context.Context) ([]git.Entry, error) {
	out, err := ix.run(ctx, "", "ls-files", "--stage", "-z")
	var entries []git.Entry
	for record := range strings.SplitSeq(out, "\x00") {
		meta, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 3 {
			entries = append(entries, git.Entry{Mode: fields[0], ID: fields[1], Path: name})
		}
	}
	return entries, err
}

func (ix index) set(ctx context.Context, files Files) error {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		mode := cmp.Or(files[name].Mode, "0") // Mode 0 removes the file.
		id := cmp.Or(files[name].ID, plumbing.ZeroHash.String())
		fmt.Fprintf(&lines, "%s %s\t%s\x00", mode, id, name)
	}
	_, err := ix.run(ctx, lines.String(), "update-index", "-z", "--index-info")
	return err
}

// external returns the entries whose contents git does not hold: submodules,
// and the files that attributes give to Git LFS.
func (ix index) external(ctx context.Context) (submodules, large []git.Entry, err error) {
	entries, err := ix.entries(ctx)
	if err != nil {
		return nil, nil, err
	}
	var files []git.Entry
	hasAttributes := false
	for _, entry := range entries {
		switch entry.Mode {
		case git.ModeSubmodule:
			submodules = append(submodules, entry)
		case git.ModeSymlink:
		default:
			files = append(files, entry)
			hasAttributes = hasAttributes || path.Base(entry.Path) == ".gitattributes"
		}
	}
	if hasAttributes {
		large, err = ix.filteredByLFS(ctx, files)
	}
	return submodules, large, err
}

func (ix index) filteredByLFS(ctx context.Context, files []git.Entry) ([]git.Entry, error) {
	out, err := ix.run(ctx, pathList(files), "check-attr", "--cached", "--stdin", "-z", "filter")
	if err != nil {
		return nil, err
	}
	// The answer is a path, an attribute and a value for each file, in order.
	fields := strings.Split(out, "\x00")
	if len(fields) != 3*len(files)+1 {
		return nil, errors.New("git check-attr did not answer for every file")
	}
	var large []git.Entry
	for i, file := range files {
		if fields[3*i+2] == "lfs" {
			large = append(large, file)
		}
	}
	return large, nil
}

func pathList(entries []git.Entry) string {
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(entry.Path + "\x00")
	}
	return list.String()
}
