// Fixmine turns a repository's recent fixes into a dated, sealed benchmark for
// coding agents. Run "fixmine help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitNo          = 3
	exitInterrupted = 130
)

// exitCode is returned by a command that has already printed why it failed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// resumable marks the error of a command that stores its work as it goes.
type resumable struct{ error }

func (r resumable) Unwrap() error { return r.error }

// refusal marks an error that --strict turns into exit code 3.
type refusal struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot(stdout)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		message := "fixmine: interrupted"
		if errors.As(err, &resumable{}) {
			message += "; the results so far are kept, and the same command resumes from them"
		}
		fmt.Fprintln(stderr, message)
		return exitInterrupted
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(stderr, "fixmine:", printable(err.Error()))
	switch {
	case usage.Is(err):
		return exitUsage
	case errors.Is(err, pipeline.ErrEmptyWindow), errors.Is(err, export.ErrStopped), errors.As(err, &refusal{}):
		return exitNo
	default:
		return exitFailed
	}
}
