package evaluate

import (
	"context"
	"errors"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/task"
)

// RunOptions configure [Run] and [DryRun].
type RunOptions struct {
	Options
	// Name is the run's. One that exists goes on, if its harness is the same.
	Name  string
	Agent Agent
	// Repeats is the number of trials a task, by default 3.
	Repeats int
	// AgentTimeoutSeconds bounds one trial's agent, by default at half an hour.
	AgentTimeoutSeconds float64
	// AgentFiles is "keep", the default, or "strip" for the repository's instructions to agents.
	AgentFiles string
	// Registries are allowed through the gateway: "go", "npm" or "pypi", with "=URL" after it for a mirror.
	Registries []string
	// Budget and TokenBudget, if set, pause the run once it has used that much in all.
	Budget      float64
	TokenBudget int64
	// ShardIndex and ShardCount, if set, say that the call is one of several which share those budgets.
	ShardIndex, ShardCount int
}

// ErrPaused is wrapped by the error of a run whose quota or budget has run out. The
// trials that it cut short are not scored, and the same call makes them again.
var ErrPaused = gateway.ErrPaused

// Run runs an agent on the tasks, each trial in a new sandbox, and grades its
// patches. [Summarize] gives the score.
func Run(ctx context.Context, opts RunOptions) error {
	chosen, err := choose(opts.Dir, opts.Filter, opts.Warn)
	if err != nil {
		return err
	}
	defer chosen.data.Close()
	run, err := runs.At(opts.Dir, opts.Name)
	if err != nil {
		return err
	}
	config, err := configure(opts, run)
	if err != nil {
		return err
	}
	g, err := openGrader(ctx, chosen, opts.Options)
	if err != nil {
		return err
	}
	defer g.host.Close()

	lock, err := run.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	harness := g.harness(config.harness())
	header, err := g.nextHeader(run, harness)
	if err != nil {
		return err
	}
	for _, t := range chosen.tasks {
		header.Wanted[t.InstanceID] = max(header.Wanted[t.InstanceID], config.Repeats)
	}
	if len(opts.Agent.Models) > 0 {
		header.Models = opts.Agent.Models
	}
	if err := run.SaveHeader(header); err != nil {
		return err
	}

	slots, err := unfinished(run, chosen.tasks, header.Wanted, config.Repeats)
	if err != nil || len(slots) == 0 {
		return err
	}
	r := &trialRunner{grader: g, config: config, drift: runs.DriftOf(harness)}
	if slices.ContainsFunc(slots, func(s *slot) bool { return !s.record.Worked }) { // Grading alone needs no credential.
		r.gateway, err = openGateway(ctx, config)
		if err != nil {
			return err
		}
	}
	r.installer = &agent.Installer{Agent: config.agent, Notify: g.notify}
	defer r.installer.Close()
	err = g.each(ctx, "run", slots, r.finish)
	return errors.Join(err, r.gradeFalseStarts(ctx))
}

// unfinished lists the trials that are left. Of those past repeats, which an earlier call
// asked for, it lists only the ones that lack a grade.
func unfinished(run runs.Run, tasks []task.Task, wanted map[string]int, repeats int) ([]*slot, error) {
	slots, err := readSlots(run, tasks, wanted)
	slots = slices.DeleteFunc(slots, func(s *slot) bool {
		return !s.needsGrade() && (s.record.Worked || s.record.Number > repeats)
	})
	slices.SortStableFunc(slots, byTurn)
	return slots, err
}

// byTurn puts every task's first trial before any second one, so that a run that stops early has covered the tasks
// evenly. Trials that ended in infra_error come last: a few that always do would stop each call before the rest.
func byTurn(a, b *slot) int {
	failedA := a.record.Status == task.Errored
	failedB := b.record.Status == task.Errored
	switch {
	case failedA == failedB:
		return a.record.Number - b.record.Number
	case failedA:
		return 1
	}
	return -1
}
