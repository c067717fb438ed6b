package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

func newVerify() *cobra.Command {
	var f flags
	var retire bool
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check hashes and seals, and that each task fails without its fix and passes with it",
		Long: `Verify checks the hash of each file. Then it proves for each task that its repository
is sealed, that its tests pass with the fix, and that they fail with the empty patch.
It needs the dataset alone, not the source repository.`,
		Example:           "  fixmine verify bench",
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := f.options(cmd)
			if err != nil {
				return err
			}
			screen := newDisplay(cmd.ErrOrStderr())
			verify := validate.Verify
			if retire {
				verify = pipeline.Retire
			}
			checks, err := verify(cmd.Context(), verifyOptions(args[0], f.filter, opts, screen))
			screen.close()
			if err != nil {
				return err
			}
			if f.json {
				err = printJSON(cmd.OutOrStdout(), checks...)
			} else {
				printChecks(cmd.OutOrStdout(), checks, retire)
			}
			isFailure := func(c validate.Check) bool { return !c.OK && (!retire || c.Disproved == "") }
			if err == nil && slices.ContainsFunc(checks, isFailure) {
				return exitCode(exitNo)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&retire, "retire", false, "retire the tasks that fail this proof, and bring back those that pass it again")
	f.addFilter(cmd)
	f.addJobs(cmd)
	f.addTimeout(cmd)
	f.addSandbox(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}

func verifyOptions(dir string, filter task.Filter, opts pipeline.Options, screen *display) validate.VerifyOptions {
	return validate.VerifyOptions{
		Dir: dir, Filter: filter, Sandbox: opts.Sandbox, Jobs: opts.Jobs, TimeoutSeconds: opts.Settings.TimeoutSeconds,
		Limits: opts.Settings.Limits, Credentials: opts.Credentials, Progress: screen.progress, Warn: screen.warn,
	}
}

func printChecks(w io.Writer, checks []validate.Check, retire bool) {
	failed := 0
	for _, check := range checks {
		if check.OK {
			continue
		}
		failed++
		state := "FAILED"
		if retire && check.Disproved != "" {
			state = "RETIRED"
		}
		subject := cmp.Or(check.InstanceID, "the dataset's files")
		fmt.Fprintf(w, "%s %s\n%s", state, printable(subject), indent(strings.Join(check.Problems, "\n")))
	}
	tasks := len(checks) - 1 // The first check is of the files.
	switch {
	case !checks[0].OK:
		fmt.Fprintln(w, "No task was run.")
	case tasks == 0:
		fmt.Fprintln(w, "The hashes match, but the dataset has no task to run.")
	case failed > 0:
		fmt.Fprintf(w, "%d of %s failed.\n", failed, count(tasks, "task"))
	default:
		fmt.Fprintf(w, "Verified %s: hashes match, seals hold, each fix passes and the empty patch fails.\n", count(tasks, "task"))
	}
}
