package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

func defineVerify(c *command) {
	c.Use = "verify DIR"
	c.Short = "Check hashes and seals, and that each task fails without its fix and passes with it"
	c.Long = `Verify checks the hash of each file. Then it proves for each task that its repository
is sealed, that its tests pass with the fix, and that they fail with the empty patch.
It needs the dataset alone, not the source repository.`
	c.Example = "  fixmine verify bench"
	c.takeDirs(1, 1)
	c.take(filterFlags, testRunFlags, "config json")
	var retire bool
	c.Flags().BoolVar(&retire, "retire", false, "retire the tasks that fail this proof, and bring back those that pass it again")
	c.run = func(args []string) error {
		opts, err := c.options()
		if err != nil {
			return err
		}
		verify := validate.Verify
		if retire {
			verify = pipeline.Retire
		}
		checks, err := verify(c.Context(), verifyOptions(args[0], c.filter, opts))
		if err != nil {
			return err
		}
		if c.json {
			err = printJSON(c.out(), checks...)
		} else {
			printChecks(c.out(), checks, retire)
		}
		isFailure := func(c validate.Check) bool { return !c.OK && (!retire || c.Disproved == "") }
		if err == nil && slices.ContainsFunc(checks, isFailure) {
			return exitCode(exitNo)
		}
		return err
	}
}

func verifyOptions(dir string, filter task.Filter, opts pipeline.Options) validate.VerifyOptions {
	return validate.VerifyOptions{
		Dir: dir, Filter: filter, Sandbox: opts.Sandbox, Jobs: opts.Jobs, TimeoutSeconds: opts.Settings.TimeoutSeconds,
		Limits: opts.Settings.Limits, Credentials: opts.Credentials, Progress: opts.Progress, Warn: opts.Warn,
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
