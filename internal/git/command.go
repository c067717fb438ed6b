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

// Command builds a git subprocess that runs in dir. Every git subprocess is built here,
// except those that contact a remote.
//
// git still reads the config of a repository at dir. So either fixmine made dir and no sandboxed
// code has written to it, or the command must be one that starts no hook, filter or helper.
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

// Failure describes a git subcommand that ended with err and printed stderr. It wraps err only if git was silent.
func Failure(ctx context.Context, subcommand string, err error, stderr string) error {
	message := strings.Join(strings.Fields(stderr), " ")
	switch {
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

// Version returns git's version. It fails for a git too old to ignore the user's config.
func Version(ctx context.Context) (string, error) {
	out, err := Output(ctx, "/", nil, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimSpace(strings.TrimPrefix(string(out), "git version "))
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 32) {
		return version, fmt.Errorf("git %s is too old; install git 2.32 or later", version)
	}
	return version, nil
}
