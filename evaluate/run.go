package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/evaluate/internal/grading"
	"github.com/fixmine/fixmine/evaluate/internal/models"
	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/evaluate/internal/stats"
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
	gateway    *gateway.Gateway
	installer  *agent.Installer
	// faults counts the trials in a row whose agent could not work.
	faults atomic.Int32
}

// slot is a trial that is not finished.
type slot struct {
	runs.Trial
	task   task.Task
	record runs.Record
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
	if err := cmp.Or(ctx.Err(), r.setUp()); err != nil {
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
	header, err := r.run.Header()
	if was, now := header.Harness, r.described(); err == nil && opts.Agent.Preset+opts.Agent.Command != "" && r.run.HasWork() {
		now.TimeoutSeconds, now.Limits, now.Sandbox = was.TimeoutSeconds, was.Limits, was.Sandbox // Only a lab knows these.
		err = checkSame(r.run, was, now)
	}
	if err != nil {
		return size, err
	}
	slots, err := r.unfinished()
	size.Done, size.Trials = size.Trials, 0
	for _, s := range slots {
		if !s.record.Worked {
			size.Done, size.Trials = size.Done-1, size.Trials+1
		}
	}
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
	} else if err := r.setUp(); err != nil {
		return err
	} else if err := w.openLab(ctx); err != nil {
		return err
	}
	_, held, err := w.keep(opts.Name, w.harness(r.described()), r.opts.Repeats, opts.Agent.Models)
	if err != nil {
		return err
	}
	defer held.Close()
	slots, err := r.unfinished()
	if err != nil || len(slots) == 0 {
		return err
	} else if err := r.openGateway(ctx); err != nil {
		return err
	}
	r.installer = &agent.Installer{Agent: r.agent, Notify: func(stage string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		task.Progress{Stage: stage}.Send(w.Progress)
	}}
	defer r.installer.Close()
	return w.each(ctx, "run", len(slots), func(i int) (string, string, error) {
		status, err := r.finish(ctx, slots[i])
		return fmt.Sprintf("%s trial %d", slots[i].task.InstanceID, slots[i].record.Number), string(status), err
	})
}

// unfinished goes round the tasks, so that a run that stops early has covered them evenly.
func (r *runner) unfinished() (slots []slot, err error) {
	for number := 1; number <= r.opts.Repeats; number++ {
		for _, t := range r.tasks {
			s := slot{Trial: r.run.Trial(t, number), task: t}
			if s.record, _, err = s.Record(); err != nil {
				return nil, err
			}
			if s.record.Number = number; s.record.Tests != grading.TestsDigest(t) || s.record.Status == task.Errored {
				slots = append(slots, s)
			}
		}
	}
	return slots, nil
}

func (r *runner) openGateway(ctx context.Context) error {
	ledger, err := r.run.Ledger()
	if err != nil {
		return err
	}
	catalog, budgeted := models.Catalog(r.opts.Agent.Models), r.opts.Budget > 0 || r.opts.TokenBudget > 0
	r.gateway, err = gateway.New(ctx, gateway.Options{
		Endpoint: r.endpoint, Registries: r.registries,
		Spent: func(model string, tokens task.Tokens) {
			if ledger.Add(model, tokens); budgeted && tokens.Total() == 0 {
				r.Warn("a reply did not say how many tokens it took, so the budget does not count it")
			}
		},
		Admit: func() error {
			spent, err := ledger.Sums()
			cost, priced := catalog.Cost(spent)
			if r.opts.Budget > 0 && !priced {
				r.Warn("a model without a price has answered, so the budget does not count its tokens")
			}
			if r.opts.Budget > 0 && cost >= r.opts.Budget {
				return fmt.Errorf("%w: the run has cost %.2f, and its budget is %g", ErrPaused, cost, r.opts.Budget)
			} else if total := sum(spent).Total(); r.opts.TokenBudget > 0 && total >= r.opts.TokenBudget {
				return fmt.Errorf("%w: the run has used %d tokens, and its budget is %d", ErrPaused, total, r.opts.TokenBudget)
			}
			return err
		},
	})
	return err
}

func sum(byModel map[string]task.Tokens) (total task.Tokens) {
	for _, tokens := range byModel {
		total = total.Plus(tokens)
	}
	return total
}
