package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func defineShell(c *command) {
	c.Use = "shell DIR ID [-- CMD...]"
	c.Short = "Run a shell or a command in the sandbox that an agent gets"
	c.Long = `Shell starts in the task's sealed repository at /testbed, with its dependencies and
without network. It exits with the command's exit code, and keeps nothing.`
	c.Example = `  fixmine shell bench team__app-128
  fixmine shell bench team__app-128 -- git log --oneline`
	c.ValidArgsFunction = completeDirAndID
	c.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args = args[:dash]
		}
		return arguments(2, 2)(cmd, args)
	}
	c.take("sandbox config")
	c.run = func(args []string) error {
		given, err := c.options()
		if err != nil {
			return err
		}
		opts := pipeline.ShellOptions{
			Dir: args[0], ID: args[1], Command: args[2:], Sandbox: given.Sandbox,
			Credentials: given.Credentials, Limits: given.Settings.Limits, Warn: given.Warn,
			Stdin: c.InOrStdin(), Stdout: c.out(), Stderr: c.ErrOrStderr(),
		}
		if isTerminal(opts.Stdin) && isTerminal(opts.Stdout) {
			opts.Terminal = cmp.Or(os.Getenv("TERM"), "dumb")
		}
		code, err := pipeline.Shell(c.Context(), opts)
		if err == nil && code != 0 {
			return exitCode(code)
		}
		return err
	}
}
