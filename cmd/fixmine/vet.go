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
			switch {
			case err != nil:
				return err
			case (rows == "") == (len(args) == 0):
				return usage.Errorf("give either a dataset's directory or --rows FILE")
			case rows != "" && (f.filter.Narrows() || f.shard+f.on != ""):
				return usage.Errorf("--rows reads all of its file here; leave out the flags that choose tasks or shards")
			case maxHunks < 1:
				return usage.Errorf("--max-hunks is too small; give a positive number")
			case rows != "":
				return vetRows(cmd, rows, f.json)
			}
			return vetDataset(cmd, &f, args[0], opts, maxHunks)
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

func vetRows(cmd *cobra.Command, path string, asJSON bool) error {
	screen := newDisplay(cmd.ErrOrStderr())
	defer screen.close()
	printer := vettedPrinter{w: cmd.OutOrStdout(), asJSON: asJSON, flags: map[string]int{}}
	for t, err := range validate.VettedRows(cmd.Context(), path, screen.warn) {
		if err != nil {
			return err
		}
		if err := printer.print(t); err != nil {
			return err
		}
	}
	printer.printCounts()
	return nil
}

func vetDataset(cmd *cobra.Command, f *flags, dir string, opts pipeline.Options, maxHunks int) (err error) {
	screen := newDisplay(cmd.ErrOrStderr())
	if f.on != "" {
		err = f.spreadAndMerge(cmd, dir, screen)
	}
	var tasks []validate.Vetted
	if err == nil { // After a merge, Vet finds every task done and only returns the results.
		vet := validate.VetOptions{VerifyOptions: verifyOptions(dir, f.filter, opts, screen), MaxHunks: maxHunks}
		tasks, err = pipeline.Vet(cmd.Context(), vet, opts.Shard)
	}
	screen.close()
	if err != nil {
		return resumable{err}
	}
	printer := vettedPrinter{w: cmd.OutOrStdout(), asJSON: f.json, flags: map[string]int{}}
	for _, t := range tasks {
		if err := printer.print(t); err != nil {
			return err
		}
	}
	printer.printCounts()
	if opts.Shard.Count == 0 && slices.ContainsFunc(tasks, func(t validate.Vetted) bool { return t.TestedHunks == "" }) {
		return exitCode(exitFailed)
	}
	if !f.json {
		printShard(cmd.OutOrStdout(), opts.Shard)
	}
	return nil
}

// vettedPrinter prints tasks as they come, and counts their flags.
type vettedPrinter struct {
	w      io.Writer
	asJSON bool
	tasks  int
	flags  map[string]int
}

func (p *vettedPrinter) print(t validate.Vetted) error {
	p.tasks++
	for _, flag := range t.Flags {
		p.flags[flag]++
	}
	if p.asJSON {
		return printJSON(p.w, t)
	}
	section(p.w, printable(t.InstanceID), describeEvidence(t.Evidence))
	return nil
}

func (p *vettedPrinter) printCounts() {
	if p.asJSON {
		return
	}
	fmt.Fprintf(p.w, "\nFlags of %s:\n", count(p.tasks, "task"))
	for _, flag := range slices.Sorted(maps.Keys(p.flags)) {
		fmt.Fprintf(p.w, "%6d  %s\n", p.flags[flag], printable(flag))
	}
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
