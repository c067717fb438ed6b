package git

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
)

// Grep returns those of the texts that a text file of a commit has. With whole, a
// text must stand as a word. None has a line break.
func (r *Repo) Grep(ctx context.Context, commit string, texts []string, whole bool) ([]string, error) {
	args := []string{"grep", "-I", "-h", "--fixed-strings", "--only-matching", "-f", "-"}
	if whole {
		args = append(args, "--word-regexp")
	}
	var stderr strings.Builder
	cmd := Command(ctx, r.View, append(args, commit, "--")...)
	cmd.Stdin = strings.NewReader(strings.Join(texts, "\n"))
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1 || stderr.Len() > 0) {
		return nil, Failure(ctx, "grep", err, stderr.String())
	}
	found := "\n" + string(out)
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		if whole {
			text = "\n" + text + "\n"
		}
		return !strings.Contains(found, text)
	}), nil
}
