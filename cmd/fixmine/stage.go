package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// stage is a command that runs part of the pipeline and prints the funnel.
type stage struct {
	run func(context.Context, pipeline.Options) (*pipeline.Result, error)
	// found counts what the stage looks for, and next gives the commands to try then.
	// Without them, finding nothing is success.
	found     func(*pipeline.Result) int
	next      func(*pipeline.Result) []string
	countsNew bool
}

func tasksFound(r *pipeline.Result) int { return len(r.Tasks) }

func useDataset(r *pipeline.Result) []string {
	dir := word(r.Dir)
	id := word(r.Tasks[0].InstanceID)
	return []string{"list " + dir, "show " + dir + " " + id, "verify " + dir}
}

func (s stage) execute(cmd *cobra.Command, f *flags) error {
	opts, err := f.options(cmd)
	if err != nil {
		return err
	}
	screen := newDisplay(cmd.ErrOrStderr())
	opts.Progress = screen.progress
	opts.Warn = screen.warn
	if f.on != "" {
		opts.Spread = f.spread(cmd, "validate", screen)
	}
	result, err := s.run(cmd.Context(), opts)
	screen.close()
	if f.strict && errors.Is(err, pipeline.ErrNothingMined) && !usage.Is(err) {
		return refusal{err}
	}
	if err != nil {
		return resumable{err}
	}
	out := cmd.OutOrStdout()
	counts := newFunnel(result)
	if f.json {
		err = printJSON(out, counts)
	} else {
		err = s.print(out, result, counts)
	}
	if err != nil {
		return err
	}
	if missing := shortfalls(result); f.strict && len(missing) > 0 {
		return refusal{errors.New("--strict: " + strings.Join(missing, "; "))}
	}
	isShard := opts.Shard.Count > 0
	foundNothing := s.found != nil && s.found(result) == 0
	switch {
	case foundNothing && !isShard && !result.Live:
		explainNoTask(cmd.ErrOrStderr(), result, counts.Reasons)
		return exitCode(exitNo)
	case f.json:
		return nil
	case isShard:
		printShard(out, opts.Shard)
	case s.found != nil && !foundNothing:
		fmt.Fprintf(out, "\nNext:\n  fixmine %s\n", strings.Join(s.next(result), "\n  fixmine "))
	}
	return nil
}

func (s stage) print(w io.Writer, result *pipeline.Result, counts funnel) error {
	err := counts.print(w)
	if s.countsNew {
		fmt.Fprintf(w, "New: %s.\n", count(result.New, "task"))
	}
	if s.countsNew && len(result.Failed) > 0 {
		fmt.Fprintln(w, "Each refresh tries a failed repository again, until you give its name to --stop.")
	}
	if !s.countsNew && result.Merged != "" {
		fmt.Fprintf(w, "Merged: the shards of %s.\n", printable(result.Merged))
	}
	return err
}

// shortfalls describe what a stage has left undone.
func shortfalls(result *pipeline.Result) []string {
	var all []string
	if n := result.Unjudged - result.Bygone; n > 0 {
		all = append(all, count(n, "candidate")+" could not be installed, timed out or hit an infra_error")
	}
	if result.HeldBack > 0 {
		all = append(all, count(result.HeldBack, "candidate")+" held back")
	}
	if len(result.Failed) > 0 {
		all = append(all, fmt.Sprintf("%d of the repositories failed", len(result.Failed)))
	}
	return all
}

// remedies go from the reason that is most likely to hide tasks to the least.
var remedies = []struct {
	reason task.Reason
	advice string
}{
	{task.InfraError, "Run `fixmine doctor` to check the machine, and then this command again."},
	{task.SetupFailed, "Set `install`, `build` or `test` in a --config file. " +
		"`fixmine init REPO` prints one, and `fixmine doctor REPO --config FILE` tries it."},
	{task.Timeout, "Raise --timeout, or set `test` in a --config file to leave the slow tests out."},
	{task.FailsAfter, "If the tests lack a package or a variable, set `install` or `env` in a --config file. " +
		"`fixmine doctor REPO` shows what fails."},
	{task.NotTried, "Run `fixmine validate` on the dataset."},
	{task.PredatesCutoff, "Add --allow-early, or move --since back."},
	{task.Filtered, "Reset --kind or --path with an empty value, as in --kind ''."},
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
