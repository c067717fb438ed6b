package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

func newShell() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "shell DIR ID [-- CMD...]",
		Short: "Run a shell or a command in the sandbox that an agent gets",
		Long: `Shell starts in the task's sealed repository at /testbed, with its dependencies and
without network. It exits with the command's exit code, and keeps nothing.`,
		Example: `  fixmine shell bench team__app-128
  fixmine shell bench team__app-128 -- git log --oneline`,
		ValidArgsFunction: completeDirAndID,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return arguments(2, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			given, err := f.options(cmd)
			if err != nil {
				return err
			}
			opts := pipeline.ShellOptions{
				Dir: args[0], ID: args[1], Command: args[2:], Sandbox: f.Sandbox,
				Credentials: given.Credentials, Limits: given.Settings.Limits,
				Warn:  func(text string) { printWarning(cmd.ErrOrStderr(), text) },
				Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
			}
			if isTerminal(opts.Stdin) && isTerminal(opts.Stdout) {
				opts.Terminal = cmp.Or(os.Getenv("TERM"), "dumb")
			}
			code, err := pipeline.Shell(cmd.Context(), opts)
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		},
	}
	f.addSandbox(cmd)
	f.addConfig(cmd)
	return cmd
}
