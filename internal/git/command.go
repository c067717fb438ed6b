// Package git runs the git program in a way that no configuration can change:
// not the user's, not the system's, and not that of the repository being read.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// Command builds a git subprocess that runs in dir. Every subprocess but those
// that reach a remote comes from here.
//
// The config of a repository at dir is still read. So dir is either one that
// fixmine made and no sandboxed code has written to, or the command is one
// that starts no hook, filter or helper.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	fixed := []string{
		"-c", "safe.directory=*",
		"-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.attributesFile=" + os.DevNull,
		"-c", "core.excludesFile=" + os.DevNull,
		"-c", "core.fsmonitor=false",
		"-c", "gc.auto=0",
		"-c", "maintenance.auto=false",
	}
	cmd := exec.CommandContext(ctx, "git", append(fixed, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + os.DevNull,
		"LC_ALL=C",
		"TZ=UTC",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_REPLACE_OBJECTS=1",
		"GIT_NO_LAZY_FETCH=1",
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
	}
	return cmd
}

// Output runs git in dir with the given standard input, which may be nil.
func Output(ctx context.Context, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	cmd := Command(ctx, dir, args...)
	var stderr bytes.Buffer
	cmd.Stdin = stdin
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, Failure(ctx, args[0], err, stderr.String())
	}
	return out, nil
}

// Failure describes a git subcommand that ended with err and printed stderr.
func Failure(ctx context.Context, subcommand string, err error, stderr string) error {
	switch message := strings.Join(strings.Fields(stderr), " "); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("the git program is not on PATH; install git 2.32 or later")
	case message != "":
		return fmt.Errorf("git %s: %s", subcommand, strings.TrimPrefix(message, "fatal: "))
	default:
		return fmt.Errorf("git %s: %w", subcommand, err)
	}
}
