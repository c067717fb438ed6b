package seal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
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

func (ix index) command(ctx context.Context, stdin string, stderr *strings.Builder, args ...string) *exec.Cmd {
	cmd := git.Command(ctx, ix.workTree, args...)
	cmd.Env = append(cmd.Env, "GIT_DIR="+ix.gitDir, "GIT_WORK_TREE="+ix.workTree)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = stderr
	return cmd
}

func (ix index) run(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr strings.Builder
	out, err := ix.command(ctx, stdin, &stderr, args...).Output()
	if err != nil {
		return "", git.Failure(ctx, args[0], err, stderr.String())
	}
	return string(out), nil
}

func (ix index) load(ctx context.Context, tree string) error {
	_, err := ix.run(ctx, "", "read-tree", tree)
	return err
}

// machineFault matches what git says when the disk, not the patch, is to blame.
var machineFault = regexp.MustCompile(`(?m): (No space left on device|Disk quota exceeded|Input/output error)$|^fatal: Out of memory|[Uu]nable to write new index`)

// apply patches the index alone, where no line-end conversion can blur a match.
func (ix index) apply(ctx context.Context, patch string) error {
	var stderr strings.Builder
	cmd := ix.command(ctx, patch, &stderr, "apply", "--cached", "--whitespace=nowarn", "-")
	err := cmd.Run()
	if err == nil {
		return nil
	}
	err = git.Failure(ctx, "apply", err, stderr.String())
	if ctx.Err() != nil || cmd.ProcessState.ExitCode() <= 0 || machineFault.MatchString(stderr.String()) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrPatch, err)
}

func (ix index) applyAll(ctx context.Context, patches []string) error {
	for _, patch := range patches {
		if strings.TrimSpace(patch) == "" {
			continue
		}
		if err := ix.apply(ctx, patch); err != nil {
			return err
		}
	}
	return nil
}

func (ix index) entries(ctx context.Context) (entries []git.Entry, err error) {
	out, err := ix.run(ctx, "", "ls-files", "--stage", "-z")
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
		fmt.Fprintf(&lines, "%s %s\t%s\x00", cmp.Or(files[name].Mode, "0"), cmp.Or(files[name].ID, plumbing.ZeroHash.String()), name)
	}
	_, err := ix.run(ctx, lines.String(), "update-index", "-z", "--index-info")
	return err
}

// layDown writes the files of the index to the work tree.
func (ix index) layDown(ctx context.Context) error {
	_, err := ix.run(ctx, "", "checkout-index", "--all", "--force", "--index")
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

// overlook keeps git from comparing files with the index, or restoring them from it.
func (ix index) overlook(ctx context.Context, files []git.Entry) error {
	if len(files) == 0 {
		return nil
	}
	_, err := ix.run(ctx, pathList(files), "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

func pathList(entries []git.Entry) string {
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString(entry.Path)
		list.WriteByte(0)
	}
	return list.String()
}
