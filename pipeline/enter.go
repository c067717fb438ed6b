package pipeline

import (
	"context"
	"io"

	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// Checkout writes a task's sealed repository to dest, which must be missing
// or empty. It returns warnings about contents that the dataset lacks.
func Checkout(ctx context.Context, dir, id, dest string) (warnings []string, err error) {
	data, t, err := findTask(dir, id)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	snapshot, err := data.Snapshot(ctx, t)
	if err != nil {
		return nil, err
	}
	return snapshot.Warnings(), snapshot.Checkout(ctx, dest)
}

// ShellOptions configure [Shell].
type ShellOptions struct {
	// Dir is the dataset's directory, and ID names the task as for [Find].
	Dir, ID string
	// Sandbox names the back end. The default is the first that works.
	Sandbox string
	// Credentials are for private registries, should the dependencies have to be installed.
	Credentials task.Credentials
	// Limits, if set, replace those that the directory was built with on this machine.
	Limits task.Limits
	// Warn may be nil.
	Warn func(string)
	// Command is run in /testbed. The default is a shell.
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal, if set, is the type of the terminal that Stdin and Stdout are, as
	// in $TERM. The command then gets a new terminal that is relayed to them.
	Terminal string
}

// Shell runs a command in the sandbox that an agent gets for a task, and returns
// its exit code. What the command writes is gone afterwards.
func Shell(ctx context.Context, opts ShellOptions) (int, error) {
	data, t, err := findTask(opts.Dir, opts.ID)
	if err != nil {
		return 0, err
	}
	defer data.Close()
	subject, err := testbed.Stored(ctx, data, t)
	if err != nil {
		return 0, err
	}
	host, err := testbed.OpenFor(ctx, data, testbed.Options{
		Sandbox: opts.Sandbox, Settings: task.Settings{Limits: opts.Limits}, Credentials: opts.Credentials, Warn: opts.Warn,
	})
	if err != nil {
		return 0, err
	}
	defer host.Close()
	workspace, err := host.Prepare(ctx, subject)
	if err != nil {
		return 0, err
	}
	defer workspace.Close()
	session := testbed.Session{Argv: opts.Command, Stdin: opts.Stdin, Stdout: opts.Stdout, Stderr: opts.Stderr}
	if session.PromptFiles, err = statement.PromptFiles(data, t); err != nil {
		return 0, err
	}
	if len(session.Argv) == 0 {
		session.Argv = []string{"sh", "-c", "command -v bash >/dev/null && exec bash --norc || exec sh"}
	}
	if opts.Terminal != "" {
		session.Terminal = true
		session.Env = []string{"TERM=" + opts.Terminal, `PS1=sandbox:$PWD\$ `}
	}
	return testbed.NewAgentSandbox(workspace).Enter(ctx, session)
}
