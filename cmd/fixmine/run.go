package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/evaluate/report"
	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset/shard"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

type runFlags struct {
	evaluationFlags
	opts         evaluate.RunOptions
	agentTimeout string
	dryRun       bool
}

func newRun() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run DIR --name NAME (--agent PRESET | --command SH)",
		Short: "Run an agent on the tasks, offline, and grade its patches",
		Long: `Run starts the agent in each task's sealed repository at /testbed. Its one way out is a
gateway to the model, which adds your key. The prompt is on standard input and in the file
$FIXMINE_PROMPT_FILE. The same command resumes after an interruption, a quota or a budget.`,
		Example: `  fixmine run bench --name check --agent gold --repeats 1
  fixmine run bench --name sonnet --agent claude-code --model claude-sonnet-4-5 --dry-run
  fixmine run bench --name mine --agent-dir ./my-agent --command /agent/start --model gpt-5`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeDir,
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVar(&f.opts.Name, "name", "", "the run's `NAME`")
	f.addModel(cmd)
	set.StringVar(&f.agent.Effort, "effort", "", "the reasoning `EFFORT`, as the agent names it")
	set.StringVar(&f.agent.Version, "agent-version", "", "another `RELEASE` of the preset than the pinned one")
	set.StringVar(&f.agent.Command, "command", "", "the shell `TEXT` that starts any other agent")
	set.StringVar(&f.agent.Dir, "agent-dir", "", "a `DIR` that --command sees at /agent")
	set.StringVar(&f.opts.AgentFiles, "agent-files", "keep", "`keep` or strip the repository's instructions to agents")
	set.StringVar(&f.agentTimeout, "agent-timeout", "30m", "the time `LIMIT` for the agent in one trial")
	set.IntVar(&f.opts.Repeats, "repeats", 3, "make `N` trials per task")
	set.StringArrayVar(&f.opts.Registries, "allow-registry", nil,
		"let a `REGISTRY` through: go, npm or pypi, with =URL for a mirror; repeatable")
	set.Float64Var(&f.opts.Budget, "budget", 0, "pause once the run has cost this `AMOUNT`, at the config's prices")
	set.Int64Var(&f.opts.TokenBudget, "token-budget", 0, "pause once the run has used `N` tokens")
	set.BoolVar(&f.dryRun, "dry-run", false, "say how many trials it would take, and what they could show")
	choices(cmd, "agent-files", "keep", "strip")
	f.addGrading(cmd)
	f.addShards(cmd)
	return cmd
}

// runOptions checks the flags.
func (f *runFlags) runOptions(cmd *cobra.Command, dir string, screen *display) (opts evaluate.RunOptions, err error) {
	opts = f.opts
	f.Settings.Repeats = opts.Repeats
	opts.Options, err = f.grading(cmd, dir, screen)
	if err != nil {
		return opts, err
	}
	opts.Agent, err = f.chosenAgent(cmd)
	if err != nil {
		return opts, err
	}
	opts.AgentTimeoutSeconds, err = config.ParseTimeout(f.agentTimeout)
	if err != nil {
		return opts, usage.Errorf("--agent-timeout: %w", err)
	}
	return opts, nil
}

// runShard is [evaluate.Run] for one shard. It returns the directory that has the run, and the shard's tasks.
func runShard(ctx context.Context, opts evaluate.RunOptions, s pipeline.Shard) (string, []string, error) {
	record := store.Share{Stage: store.StageRun, Run: opts.Name, Work: fmt.Sprint(opts.Repeats)}
	err := shard.Part(s).OnTasks(ctx, opts.Dir, record, opts.Filter, opts.Warn, func(dir string, ids []string) error {
		opts.Dir = dir
		opts.Filter = task.Filter{IDs: ids}
		opts.ShardIndex = s.Index
		opts.ShardCount = s.Count
		if len(ids) == 0 { // A filter without ids would choose every task.
			return nil
		}
		return evaluate.Run(ctx, opts)
	})
	return opts.Dir, opts.IDs, err
}

func (f *runFlags) run(cmd *cobra.Command, dir string) error {
	shard, err := f.chosenShard(cmd)
	if err != nil {
		return err
	}
	screen := newDisplay(cmd.ErrOrStderr())
	defer screen.close()
	opts, err := f.runOptions(cmd, dir, screen)
	if err != nil {
		return err
	}
	switch {
	case f.dryRun && shard.Count > 0:
		return usage.Errorf("--dry-run counts the trials of all shards; leave --shard out")
	case f.dryRun:
		screen.close()
		return printPlan(cmd, opts, f.json)
	case f.on != "":
		if _, err = evaluate.Plan(cmd.Context(), opts); err == nil {
			err = f.spreadAndMerge(cmd, dir, screen)
		}
	case shard.Count > 0:
		dir, opts.IDs, err = runShard(cmd.Context(), opts, shard)
	default:
		err = evaluate.Run(cmd.Context(), opts)
	}
	screen.close()
	switch {
	case errors.Is(err, evaluate.ErrPaused):
		return fmt.Errorf("%w; no trial that was cut short is scored, and the same command resumes the run", err)
	case err != nil:
		return resumable{err}
	case shard.Count > 0 && len(opts.IDs) == 0:
		screen.warn("this shard has no task: there are more shards than tasks")
		return nil
	}
	summary, err := evaluate.Summarize(cmd.Context(), evaluate.ReadOptions{Dir: dir, Runs: []string{opts.Name}, Filter: opts.Filter})
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if f.json {
		err = printTrials(out, summary)
	} else {
		_, err = fmt.Fprint(out, printable(report.Text(summary)))
		printShard(out, shard)
	}
	if n := summary.Runs[0].Statuses[task.Errored]; n > 0 && shard.Count == 0 {
		return fmt.Errorf("%s ended in infra_error; the same command tries again", count(n, "trial"))
	}
	return err
}

func printTrials(w io.Writer, summary *evaluate.Report) error {
	for _, row := range summary.Tasks {
		if err := printJSON(w, row.Trials...); err != nil {
			return err
		}
	}
	return nil
}

func printPlan(cmd *cobra.Command, opts evaluate.RunOptions, asJSON bool) error {
	size, err := evaluate.Plan(cmd.Context(), opts)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if asJSON {
		return printJSON(w, size)
	}
	fmt.Fprintf(w, "%s would be paid for: %s, %s each, and %d done already.\n",
		count(size.Trials, "trial"), count(size.Tasks, "task"), count(size.Repeats, "trial"), size.Done)
	if size.SmallestDifference == nil {
		fmt.Fprintln(w, "That is too few tasks to show any difference between two runs.")
		return nil
	}
	points := *size.SmallestDifference * 100
	fmt.Fprintf(w, "The smallest difference that two such runs would show, four times in five, is about %.0f points.\n", points)
	return nil
}
