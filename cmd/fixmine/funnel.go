package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// funnel is what a stage prints with --json.
type funnel struct {
	Dir        string              `json:"dir"`
	Changes    int                 `json:"changes"`
	Candidates int                 `json:"candidates"`
	Tasks      int                 `json:"tasks"`
	Reasons    map[task.Reason]int `json:"reasons"`
	// Statements counts the tasks by the source of their statements.
	Statements map[string]int `json:"statements"`
	Skipped    task.Tally     `json:"skipped"`
	Failing    task.Tally     `json:"failing"`
}

// stage is a command that runs part of the pipeline and prints the funnel.
type stage struct {
	run func(context.Context, pipeline.Options) (*pipeline.Result, error)
	// found counts what the stage looks for, and next gives the commands to try then.
	found func(*pipeline.Result) int
	next  func(*pipeline.Result) []string
}

func tasksFound(r *pipeline.Result) int { return len(r.Tasks) }

func useDataset(r *pipeline.Result) []string {
	dir, id := word(r.Dir), word(r.Tasks[0].InstanceID)
	return []string{"list " + dir, "show " + dir + " " + id, "verify " + dir}
}

func (s stage) execute(cmd *cobra.Command, f *flags) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	screen := newDisplay(cmd.ErrOrStderr())
	opts.Progress, opts.Warn = screen.progress, screen.warn
	result, err := s.run(cmd.Context(), opts)
	screen.close()
	if err != nil {
		return resumable{err}
	}
	counts := funnel{
		Dir: result.Dir, Changes: len(result.Tasks) + len(result.Dropped), Candidates: result.Candidates, Tasks: len(result.Tasks),
		Reasons: map[task.Reason]int{}, Statements: map[string]int{}, Skipped: result.Skipped, Failing: result.Failing,
	}
	for _, dropped := range result.Dropped {
		counts.Reasons[dropped.Reason]++
	}
	for _, t := range result.Tasks {
		counts.Statements[t.StatementSource]++
	}
	out := cmd.OutOrStdout()
	if f.json {
		err = printJSON(out, counts)
	} else {
		err = counts.print(out)
	}
	if err != nil {
		return err
	}
	if s.found(result) == 0 {
		explainNoTask(cmd.ErrOrStderr(), result, counts.Reasons)
		return exitCode(exitNo)
	}
	if !f.json {
		fmt.Fprintln(out, "\nNext:")
		for _, command := range s.next(result) {
			fmt.Fprintln(out, "  fixmine", command)
		}
	}
	return nil
}

func (f funnel) print(w io.Writer) error {
	fmt.Fprintf(w, "%s → %s → %s in %s\n", count(f.Changes, "change"), count(f.Candidates, "candidate"), count(f.Tasks, "task"), printable(f.Dir))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, reason := range task.Reasons() {
		if n := f.Reasons[reason]; n > 0 {
			fmt.Fprintf(table, "%6d\t%s\t%s\n", n, reason, reason.Meaning())
		}
	}
	err := table.Flush()
	var sources []string
	for _, source := range slices.Sorted(maps.Keys(f.Statements)) {
		sources = append(sources, fmt.Sprintf("%d %s", f.Statements[source], source))
	}
	if len(sources) > 0 {
		fmt.Fprintln(w, "Statements by source:", strings.Join(sources, ", "))
	}
	printTally(w, "Skipped on both sides: up to", f.Skipped)
	printTally(w, "Failing on both sides: up to", f.Failing)
	return err
}

func printTally(w io.Writer, label string, tally task.Tally) {
	if tally.Count > 0 && tally.Cause != "" {
		fmt.Fprintf(w, "%s %s, %d with: %s\n", label, count(tally.Count, "test"), tally.CauseCount, printable(tally.Cause))
	} else if tally.Count > 0 {
		fmt.Fprintf(w, "%s %s\n", label, count(tally.Count, "test"))
	}
}

// remedies go from the reason that is most likely to hide tasks to the least.
var remedies = []struct {
	reason task.Reason
	advice string
}{
	{task.InfraError, "Run `fixmine doctor` to check the machine, and then this command again."},
	{task.SetupFailed, "Set `install`, `build` or `test` in a --config file. `fixmine init REPO` prints one, and `fixmine doctor REPO --config FILE` tries it."},
	{task.Timeout, "Raise --timeout, or set `test` in a --config file to leave the slow tests out."},
	{task.FailsAfter, "If the tests lack a package or a variable, set `install` or `env` in a --config file. `fixmine doctor REPO` shows what fails."},
	{task.NotTried, "Run `fixmine validate` on the folder."},
	{task.PredatesCutoff, "Add --allow-early, or move --since back."},
	{task.Filtered, "Leave out --kind or --path."},
	{task.Flaky, "Widen the window with --since, or try --jobs 1 if the tests depend on timing."},
	{task.PassesBefore, "Widen the window with --since."},
	{task.NoNewTest, "Widen the window with --since."},
	{task.TooLarge, "Widen the window with --since."},
	{task.Duplicate, "Widen the window with --since."},
	{task.NoSource, "Widen the window with --since, or set `source_globs` in a --config file if source was taken for tests."},
	{task.NoTests, "Widen the window with --since, or set `test_globs` in a --config file if tests were not recognised."},
}

func explainNoTask(w io.Writer, result *pipeline.Result, reasons map[task.Reason]int) {
	for _, remedy := range remedies {
		for _, dropped := range slices.Backward(result.Dropped) {
			if dropped.Reason == remedy.reason {
				fmt.Fprintf(w, "\nfixmine: found no task: %s ended as %s, the latest being %s:\n%s%s\nMore on it: fixmine show %s %s\n",
					count(reasons[dropped.Reason], "change"), dropped.Reason, printable(dropped.InstanceID), indent(dropped.Detail),
					remedy.advice, word(result.Dir), word(dropped.InstanceID))
				return
			}
		}
	}
}
