package evaluate_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/modeltest"
	"github.com/fixmine/fixmine/task"
)

func summary(t *testing.T, opts evaluate.RunOptions) evaluate.RunScore {
	t.Helper()
	report, err := evaluate.Summarize(t.Context(), evaluate.ReadOptions{Dir: opts.Dir, Runs: []string{opts.Name}})
	must(t, err)
	return report.Runs[0]
}

func TestAQuotaOrABudgetPausesAndIsNoFailure(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "curl")
	model := modeltest.New(t)
	model.Intercept = func(w http.ResponseWriter, _ *http.Request, number int) bool {
		if number == 4 {
			http.Error(w, `{"error":{"code":"insufficient_quota"}}`, http.StatusTooManyRequests)
		}
		return number == 4
	}
	opts := withModel(options(shellDataset(t, 2), "paid", ask("")+" && "+ask("")+" && "+solve), model)
	opts.Repeats = 2
	opts.Jobs = 1
	opts.Agent.Models = map[string]task.Model{"claude-test-1": {Price: task.Price{Input: 1e4, Output: 1e5,
		CacheRead: 7500}}} // A reply costs 2.
	for _, step := range []struct {
		budget   float64
		says     string
		finished int
	}{{0, "quota", 1}, {11, "has cost 12.00", 2}, {11, "has cost 12.00", 2}, {100, "", 4}} {
		opts.Budget = step.budget
		err := evaluate.Run(t.Context(), opts)
		got := summary(t, opts)
		size, _ := evaluate.DryRun(t.Context(), opts)
		if errors.Is(err, evaluate.ErrPaused) != (step.says != "") || !strings.Contains(fmt.Sprint(err), step.says) ||
			got.Trials != step.finished || got.Missing != 4-step.finished || size.Trials != got.Missing || got.PassAt1 != 1 ||
			*got.Cost != 4*float64(step.finished) {
			t.Fatalf("%+v: %v, %+v, %+v", step, err, got, size)
		}
	}
}

func TestAnInfraErrorIsShownAndTriedAgain(t *testing.T) {
	t.Parallel()
	testutil.NeedProgram(t, "curl")
	var down atomic.Bool
	model := modeltest.New(t)
	model.Intercept = func(w http.ResponseWriter, _ *http.Request, number int) bool {
		if number == 1 || down.Load() {
			http.Error(w, "overloaded", 529)
		}
		return number == 1 || down.Load()
	}
	opts := withModel(options(shellDataset(t, 1), "shaky", ": >notes; "+ask("")+" && "+solve), model)
	if got := runOne(t, opts); got.Status != task.Resolved {
		t.Fatalf("after one failure: %+v", got)
	}
	down.Store(true)
	opts.Repeats = 5
	opts.Jobs = 1
	err := evaluate.Run(t.Context(), opts)
	got := summary(t, opts)
	if err == nil || !strings.Contains(err.Error(), "3 trials in a row") || got.Statuses[task.Errored] != 3 ||
		got.PassAt1 != 1 || got.Missing != 4 || got.Worst != 0.2 || !strings.Contains(got.Warnings[0], "529") {
		t.Fatalf("%v, %+v", err, got)
	}
	down.Store(false)
	before := len(model.Seen())
	must(t, evaluate.Run(t.Context(), opts))
	if got := summary(t, opts); got.PassAt1 != 1 || got.Trials != 5 || len(model.Seen()) != before+4 {
		t.Errorf("%+v after %d requests", got, len(model.Seen())-before)
	}
	// One attempt of the first trial, and two of each of the next three, have been paid for too.
	if kept, _ := filepath.Glob(opts.Dir + "/.fixmine/runs/shaky/replaced/*/gateway.json"); len(kept) != 7 {
		t.Errorf("the earlier attempts that are kept: %q", kept)
	}
}

func TestNoAgentIsPaidWhereTheFixCannotPass(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	model := modeltest.New(t)
	opts := withModel(options(shellDataset(t, 1), "cramped", ask("")+"; "+solve), model)
	opts.Limits.OutputBytes = 1
	if got := runOne(t, opts); got.Status != task.Errored || len(model.Seen()) > 0 || summary(t, opts).Missing != 1 {
		t.Errorf("%s after %d requests", got.Status, len(model.Seen()))
	}
	opts.Limits.OutputBytes = 0
	if got := runOne(t, opts); got.Status != task.Resolved {
		t.Errorf("once it can: %s", got.Status)
	}
}

func TestAnInterruptedRunGoesOnWithTheSameHarnessAlone(t *testing.T) {
	t.Parallel()
	opts := options(shellDataset(t, 2), "resumed", "date +%N; "+solve)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	opts.Jobs = 1
	opts.Progress = func(p task.Progress) {
		if p.Done == 1 {
			interrupt()
		}
	}
	if err := evaluate.Run(ctx, opts); !errors.Is(err, context.Canceled) || len(trials(t, opts)) != 1 {
		t.Fatalf("%v, %+v", err, trials(t, opts))
	}
	first := file(trials(t, opts)[0], "agent.log")
	other := opts
	other.Agent.Effort = "high"
	if err := evaluate.Run(t.Context(), other); err == nil || !strings.Contains(err.Error(), "effort: none against high") {
		t.Errorf("with another effort: %v", err)
	}
	if _, err := evaluate.DryRun(t.Context(), other); err == nil {
		t.Error("the plan takes another effort")
	}
	if size, err := evaluate.DryRun(t.Context(), opts); err != nil || size.Done != 1 || size.Trials != 1 {
		t.Errorf("the plan is %+v, %v", size, err)
	}
	must(t, evaluate.Run(t.Context(), opts))
	if all := trials(t, opts); len(all) != 2 || file(all[0], "agent.log") != first {
		t.Errorf("%+v", all)
	}
}

func TestLimitsEndTheAgentAndKeepItsWork(t *testing.T) {
	t.Parallel()
	testutil.Slow(t)
	dir := shellDataset(t, 1)
	for name, c := range map[string]struct {
		script, limit string
		status        task.Status
	}{
		"slow": {"sleep 60", "time", task.TimedOut}, "late": {solve + "; sleep 60", "time", task.Resolved},
		"loud": {solve + "; yes", "output", task.Resolved}, "absent": {"no-such-agent", "", task.Errored},
	} {
		opts := options(dir, name, c.script)
		opts.Limits.OutputBytes = 1 << 20
		if c.limit == "time" {
			opts.AgentTimeoutSeconds = 1
		}
		if got := runOne(t, opts); got.Status != c.status || got.Limit != c.limit {
			t.Errorf("%s: %s at the limit %q", name, got.Status, got.Limit)
		}
	}
	if got := runOne(t, withModel(options(dir, "crash", "exit 1"), modeltest.New(t))); got.Status != task.Errored {
		t.Errorf("an agent that ends before it asks its model: %s", got.Status)
	}
}
