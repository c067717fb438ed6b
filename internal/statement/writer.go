package statement

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/fixmine/fixmine/configs"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/task"
)

// MaxBytes bounds a statement that comes from a file or a [Writer].
const MaxBytes = 1 << 20

const writerTimeout = 10 * time.Minute

// Writer writes new statements for tasks. It is safe for concurrent use.
type Writer interface {
	// Name identifies the writer in a dataset's settings, and keys what it has written. It holds no secret.
	Name() string
	// Write returns a statement for a validated task, with no clue to where the fix can be found.
	Write(ctx context.Context, t task.Task) (string, error)
}

// CommandWriter is a shell command that reads a task as JSON and prints its statement.
// The command is the user's own, so it runs on the host.
type CommandWriter string

// Name gives only the command's programs and a digest, since its arguments may hold a key or a local path.
func (c CommandWriter) Name() string {
	var programs []string
	if script, err := syntax.NewParser().Parse(strings.NewReader(string(c)), ""); err == nil {
		for node := range syntax.Preorder(script) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() != "" {
				programs = append(programs, path.Base(call.Args[0].Lit()))
			}
		}
	}
	return strings.TrimSpace(strings.Join(programs, " ") + " #" + cache.Key(string(c))[:12])
}

// Write runs the command once.
func (c CommandWriter) Write(ctx context.Context, t task.Task) (string, error) {
	// These two are long, and say nothing about the problem.
	t.PassToPass = []string{}
	t.Environment = ""
	input, err := json.Marshal(t)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, writerTimeout)
	defer cancel()
	var stdout, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, "sh", "-c", string(c))
	cmd.Env = append(os.Environ(), "FIXMINE_WRITER_PROMPT="+configs.WriterPrompt)
	cmd.Stdin = bytes.NewReader(append(input, '\n'))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err = cmd.Run()
	text := withoutTaskClues(string(stdout), t)
	switch {
	case len(stdout) > MaxBytes:
		return "", fmt.Errorf("it printed more than %d MiB", MaxBytes>>20)
	case ctx.Err() != nil:
		return "", fmt.Errorf("it ran for more than %v", writerTimeout)
	case err != nil:
		said := strings.TrimSpace(string(stderr))
		lastLine := said[strings.LastIndex(said, "\n")+1:]
		return "", fmt.Errorf("%w: %.300s", err, lastLine)
	case text == "" || !utf8.ValidString(text):
		return "", errors.New("it printed no UTF-8 text")
	}
	return text, nil
}

// withoutTaskClues removes the task's id, commits and issue numbers from what a writer has written.
func withoutTaskClues(text string, t task.Task) string {
	number := t.InstanceID[strings.LastIndex(t.InstanceID, "-")+1:]
	clues := Clues{Keys: []string{number}, Commits: []string{t.FixCommit, t.BaseCommit}}
	for _, address := range t.IssueURLs {
		clues.Keys = append(clues.Keys, path.Base(address))
	}
	return WithoutClues(strings.ReplaceAll(text, t.InstanceID, ""), clues)
}

// cappedBuffer refuses further writes once it holds more than [MaxBytes].
type cappedBuffer []byte

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if len(*b) > MaxBytes {
		return 0, errors.New("too much output")
	}
	*b = append(*b, data...)
	return len(data), nil
}
