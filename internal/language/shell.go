package language

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fixmine/fixmine/internal/limits"
)

// Shell runs commands on one tree, each in a new sandbox.
type Shell interface {
	// Run returns an [*ExitError] for a command that fails. Any other error
	// ends the work on this tree.
	Run(ctx context.Context, command Command) error
	// Log takes readable text about the command that is running.
	Log() io.Writer
}

// Command is one program to run.
type Command struct {
	// Title stands for the command in logs and errors.
	Title string
	Argv  []string
	// Dir is the working directory: absolute, or from the project's root.
	Dir string
	Env []string
	// Inputs are files to put in ExchangeDir, by name.
	Inputs map[string]string
	// Stdout, if set, takes the standard output in place of the log.
	Stdout io.Writer
	// Output, if set, reads OutputFile when the command has left one, whatever
	// its exit code.
	Output func(io.Reader) error
}

// Script is the command that runs shell text, with args appended to it as words.
func Script(text string, args ...string) Command {
	command := Command{Title: text, Argv: []string{"sh", "-ec", text}}
	if len(args) > 0 {
		command.Argv = append([]string{"sh", "-ec", text + ` "$@"`, "sh"}, args...)
	}
	return command
}

// RunScripts runs each of scripts in turn, and stops at the first that fails.
func RunScripts(ctx context.Context, shell Shell, scripts []string) error {
	for _, script := range scripts {
		if err := shell.Run(ctx, Script(script)); err != nil {
			return err
		}
	}
	return nil
}

// Ended separates a command that failed, for which it returns the end of the
// output, from an error that ends the work.
func Ended(err error) (tail string, failed bool, _ error) {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Tail, true, nil
	}
	return "", false, err
}

// Quote makes text one word of the shell's.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// ExitError is a command that ran and failed.
type ExitError struct {
	Title string
	Code  int
	// Tail is the end of what it printed.
	Tail string
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("`%s` ended with status %d\n%s", e.Title, e.Code, e.Tail)
}

// LimitError is a command that passed one of the limits.
type LimitError struct {
	// What says what it did, and Key names the limit in a config.
	What, Key string
}

func (e *LimitError) Error() string { return e.What + "; " + limits.Remedy(e.Key) }
