package evaluate

import (
	"context"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/internal/dataset/runs"
)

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

// DryRun says what [Run] would do. It needs no agent and no credential, and runs nothing.
func DryRun(ctx context.Context, opts RunOptions) (Size, error) {
	chosen, err := choose(opts.Dir, opts.Filter, opts.Warn)
	if err != nil {
		return Size{}, err
	}
	defer chosen.data.Close()
	var run runs.Run
	if opts.Name != "" {
		run, err = runs.At(opts.Dir, opts.Name)
	}
	if err != nil {
		return Size{}, err
	}
	if ctx.Err() != nil {
		return Size{}, ctx.Err()
	}
	hasAgent := opts.Agent.Preset != "" || opts.Agent.Command != ""
	if !hasAgent {
		opts.Agent.Preset = agent.Noop
	}
	opts.Agent.Endpoint.KeyCommand = "true" // It stands in for a credential, and is not run.
	config, err := configure(opts, run)
	if err != nil {
		return Size{}, err
	}
	size := Size{Tasks: len(chosen.tasks), Repeats: config.Repeats, Trials: len(chosen.tasks) * config.Repeats}
	if gap := stats.SmallestGap(size.Tasks, size.Repeats); gap > 0 {
		size.SmallestDifference = &gap
	}
	if opts.Name == "" {
		return size, nil
	}

	header, worked, err := run.State()
	if err != nil {
		return size, err
	}
	if worked && hasAgent {
		was := header.Harness
		now := config.harness()
		// These three are known only once a host is open.
		now.TimeoutSeconds = was.TimeoutSeconds
		now.Limits = was.Limits
		now.Sandbox = was.Sandbox
		if err := checkSame(run, was, now, opts.Limits); err != nil {
			return size, err
		}
	}
	wanted := map[string]int{}
	for _, t := range chosen.tasks {
		wanted[t.InstanceID] = config.Repeats
	}
	slots, err := readSlots(run, chosen.tasks, wanted)
	size.Trials = len(slices.DeleteFunc(slots, func(s *slot) bool { return s.record.Worked }))
	size.Done = len(slots) - size.Trials
	return size, err
}
