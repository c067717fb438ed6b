package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

func newVet() *cobra.Command {
	var f flags
	var rows string
	var maxHunks int
	cmd := &cobra.Command{
		Use:   "vet (DIR | --rows FILE)",
		Short: "Find the parts of each fix that its tests do not notice, and other signs of an unfair task",
		Long: `Vet undoes each code hunk of each fix in turn, and flags the task if its listed tests still
pass. With --rows, it gives the flags that need no test run for any file of SWE-bench's rows.`,
		Example: `  fixmine vet bench
  fixmine vet --rows swe-bench-lite.parquet`,
		Args:              arguments(0, 1),
		ValidArgsFunction: completeDir,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := f.options(cmd)
			var tasks []validate.Vetted
			screen := newDisplay(cmd.ErrOrStderr())
			switch {
			case err != nil:
			case (rows == "") == (len(args) == 0):
				err = usage.Errorf("give either a dataset's folder or --rows FILE")
			case rows != "" && (f.filter.Narrows() || f.shard+f.on != ""):
				err = usage.Errorf("--rows reads all of its file here; leave out the flags that choose or share out tasks")
			case maxHunks < 1:
				err = usage.Errorf("--max-hunks is too small; give a positive number")
			case rows != "":
				tasks, err = validate.VetRows(cmd.Context(), rows, screen.warn)
			case f.on != "":
				if err = f.spreadAndMerge(cmd, args[0], screen); err != nil {
					break
				}
				fallthrough // It finds all done, and says what was found.
			default:
				tasks, err = pipeline.Vet(cmd.Context(), validate.VetOptions{VerifyOptions: verifyOptions(args[0], f.filter, opts, screen), MaxHunks: maxHunks}, opts.Shard)
			}
			if screen.close(); err != nil {
				return resumable{err}
			} else if err := printVetted(cmd.OutOrStdout(), tasks, f.json); err != nil {
				return err
			} else if rows == "" && opts.Shard.Count == 0 && slices.ContainsFunc(tasks, func(t validate.Vetted) bool { return t.TestedHunks == "" }) {
				return exitCode(exitFailed)
			} else if !f.json {
				printShard(cmd.OutOrStdout(), opts.Shard)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&rows, "rows", "", "a Parquet or JSON Lines `FILE` with SWE-bench's columns")
	cmd.Flags().IntVar(&maxHunks, "max-hunks", 20, "try at most `N` hunks of one fix")
	f.addFilter(cmd)
	f.addShards(cmd)
	f.addJobs(cmd)
	f.addTimeout(cmd)
	f.addSandbox(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}

func printVetted(w io.Writer, tasks []validate.Vetted, asJSON bool) error {
	counts := map[string]int{}
	for _, t := range tasks {
		for _, flag := range t.Flags {
			counts[flag]++
		}
		if !asJSON {
			section(w, printable(t.InstanceID), describeEvidence(t.Evidence))
		} else if err := printJSON(w, t); err != nil {
			return err
		}
	}
	if !asJSON {
		fmt.Fprintf(w, "\nFlags of %s:\n", count(len(tasks), "task"))
		for _, flag := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(w, "%6d  %s\n", counts[flag], printable(flag))
		}
	}
	return nil
}

func describeEvidence(all []task.Evidence) string {
	var text strings.Builder
	for _, e := range all {
		fmt.Fprintf(&text, "%s: %s", e.Flag, e.Why)
		if e.Name != "" {
			fmt.Fprintf(&text, ": %s", e.Name)
		}
		if e.File != "" {
			e.Text = fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Text)
		}
		fmt.Fprintf(&text, "\n%s", indent(e.Text))
	}
	return text.String()
}
