package evaluate

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/task"
)

// RunOptions configure [Run] and [Plan].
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

// Size says what a run would take, and what it could show.
type Size struct {
	Tasks   int `json:"tasks"`
	Repeats int `json:"repeats"`
	// Trials is how many an agent has yet to work on, and Done how many it has.
	Trials int `json:"trials"`
	Done   int `json:"done"`
	// SmallestDifference is the least gap to another such run that would show four
	// times in five. It is null where not even a gap of 1 would.
	SmallestDifference *float64 `json:"smallest_difference"`
}

// runner is the state of one call of [Run].
type runner struct {
	*workshop
	opts       RunOptions
	agent      agent.Agent
	endpoint   task.Endpoint
	registries map[string]string
	run        runs.Run
	drift      runs.Drift
	gateway    *gateway.Gateway
	installer  *agent.Installer
	// faults counts the trials in a row whose agent could not work.
	faults atomic.Int32
	// proven says that the agent has worked in a trial of this call.
	proven atomic.Bool
	// falseStarts are the trials that ended in that kind of fault. The workshop's lock guards them.
	falseStarts []slot
}

// Plan says what [Run] would do. It needs no agent and no credential, and runs nothing.
func Plan(ctx context.Context, opts RunOptions) (Size, error) {
	w, err := open(opts.Options)
	if err != nil {
		return Size{}, err
	}
	defer w.close()
	r := &runner{workshop: w, opts: opts}
	if opts.Agent.Preset+opts.Agent.Command == "" {
		r.opts.Agent.Preset = agent.Noop
	}
	r.opts.Agent.Endpoint.KeyCommand = "true" // It is not run.
	if err := ctx.Err(); err != nil {
		return Size{}, err
	}
	if err := r.setUp(); err != nil {
		return Size{}, err
	}
	size := Size{Tasks: len(w.tasks), Repeats: r.opts.Repeats, Trials: len(w.tasks) * r.opts.Repeats}
	if gap := stats.SmallestGap(size.Tasks, size.Repeats); gap > 0 {
		size.SmallestDifference = &gap
	}
	if opts.Name == "" {
		return size, nil
	} else if r.run, err = runs.At(w.Dir, opts.Name); err != nil {
		return size, err
	}
	header, worked, err := r.run.State()
	if err != nil {
		return size, err
	}
	if worked && opts.Agent.Preset+opts.Agent.Command != "" {
		was := header.Harness
		now := r.described()
		now.TimeoutSeconds = was.TimeoutSeconds
		now.Limits = was.Limits
		now.Sandbox = was.Sandbox // Only a lab knows these.
		if err := w.checkSame(r.run, was, now); err != nil {
			return size, err
		}
	}
	slots, err := r.unfinished(header)
	slots = slices.DeleteFunc(slots, func(s slot) bool { return s.record.Worked })
	size.Done = size.Trials - len(slots)
	size.Trials = len(slots)
	return size, err
}

// Run runs an agent on the tasks, each trial in a new sandbox, and grades its
// patches. [Summarize] gives the score.
func Run(ctx context.Context, opts RunOptions) error {
	w, err := open(opts.Options)
	if err != nil {
		return err
	}
	defer w.close()
	r := &runner{workshop: w, opts: opts}
	if r.run, err = runs.At(w.Dir, opts.Name); err != nil {
		return err
	}
	if err := r.setUp(); err != nil {
		return err
	}
	if err := w.openLab(ctx); err != nil {
		return err
	}
	_, held, err := w.lockRun(opts.Name)
	if err != nil {
		return err
	}
	defer held.Close()
	header, err := r.begin()
	if err != nil {
		return err
	}
	slots, err := r.unfinished(header)
	if err != nil || len(slots) == 0 {
		return err
	}
	if slices.ContainsFunc(slots, func(s slot) bool { return !s.record.Worked }) { // Grading alone needs no credential.
		if err := r.openGateway(ctx); err != nil {
			return err
		}
	}
	r.installer = &agent.Installer{Agent: r.agent, Notify: func(stage string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		task.Progress{Stage: stage}.Send(w.Progress)
	}}
	defer r.installer.Close()
	err = w.each(ctx, "run", len(slots), func(i int) (string, string, error) {
		status, err := r.finish(ctx, slots[i])
		return slots[i].String(), string(status), err
	})
	return errors.Join(err, r.gradeFalseStarts(ctx))
}

// begin stores what is asked of the run.
func (r *runner) begin() (runs.Header, error) {
	now := r.harness(r.described())
	r.drift = runs.DriftOf(now)
	header, err := r.header(r.run, now)
	if err != nil {
		return header, err
	}
	for _, t := range r.tasks {
		header.Wanted[t.InstanceID] = max(header.Wanted[t.InstanceID], r.opts.Repeats)
	}
	if len(r.opts.Agent.Models) > 0 {
		header.Models = r.opts.Agent.Models
	}
	return header, r.run.SaveHeader(header)
}

// unfinished goes round the tasks, so that a run that stops early has covered them evenly.
// Of the further trials that an earlier call asked for, it has those that lack only a grade.
func (r *runner) unfinished(header runs.Header) (slots []slot, err error) {
	for _, t := range r.tasks {
		for number := 1; number <= max(r.opts.Repeats, header.Wanted[t.InstanceID]); number++ {
			s, err := readSlot(r.run, t, number)
			if err != nil {
				return nil, err
			}
			if s.needsGrade() || !s.record.Worked && number <= r.opts.Repeats {
				slots = append(slots, s)
			}
		}
	}
	slices.SortStableFunc(slots, byTurn)
	return slots, nil
}

// byTurn puts the trials that have met a fault last. A few that always do would otherwise stop each call before the rest.
func byTurn(a, b slot) int {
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

func (r *runner) openGateway(ctx context.Context) error {
	ledger, err := r.ledger()
	if err != nil {
		return err
	}
	budgeted := r.opts.Budget > 0 || r.opts.TokenBudget > 0
	r.gateway, err = gateway.New(ctx, gateway.Options{
		Endpoint: r.endpoint, Registries: r.registries, Model: r.opts.Agent.Model, Models: r.opts.Agent.Models,
		Spent: func(model string, tokens task.Tokens) {
			ledger.Add(model, tokens)
			if budgeted && tokens.Total() == 0 {
				r.Warn("a reply did not say how many tokens it took, so the budget does not count it")
			}
		},
		Admit: func() error { return r.checkBudgets(ledger) },
	})
	return err
}
