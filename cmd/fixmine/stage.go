package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

// stage is a command that runs part of the pipeline and prints the funnel.
type stage struct {
	run func(context.Context, pipeline.Options) (*pipeline.Result, error)
	// next is the command to suggest afterwards. The default is those that use the dataset.
	next string
	// countsCandidates says that a candidate is as good as a task, and countsNew that finding nothing is success.
	countsCandidates, countsNew bool
}

func (s stage) execute(c *command) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	if c.on != "" {
		opts.Spread = c.spread("validate")
	}
	result, err := s.run(c.Context(), opts)
	if c.strict && errors.Is(err, pipeline.ErrNothingMined) && !usage.Is(err) {
		return refusal{err}
	}
	if err != nil {
		return resumable{err}
	}
	out := c.out()
	counts := newFunnel(result)
	if c.json {
		err = printJSON(out, counts)
	} else {
		err = s.print(out, result, counts)
	}
	if err != nil {
		return err
	}
	if missing := shortfalls(result); c.strict && len(missing) > 0 {
		return refusal{errors.New("--strict: " + strings.Join(missing, "; "))}
	}
	isShard := opts.Shard.Count > 0
	isCandidate := func(d task.Dropped) bool { return s.countsCandidates && d.Reason.Retried() }
	found := len(result.Tasks) > 0 || slices.ContainsFunc(result.Dropped, isCandidate)
	dir := word(result.Dir)
	switch {
	case !found && !s.countsNew && !isShard && !result.Live:
		explainNoTask(c.ErrOrStderr(), result, counts.Reasons)
		return exitCode(exitNo)
	case isShard:
		c.printShard(opts.Shard)
	case c.json || s.countsNew || !found:
		return nil
	case s.next != "":
		fmt.Fprintf(out, "\nNext:\n  fixmine %s %s\n", s.next, dir)
	default:
		id := word(result.Tasks[0].InstanceID)
		fmt.Fprintf(out, "\nNext:\n  fixmine list %s\n  fixmine show %[1]s %s\n  fixmine verify %[1]s\n", dir, id)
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
