package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/leak"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/statement"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// maxFaults is how many trials in a row may fail to start before the run stops.
const maxFaults = 3

// trialRunner makes a run's trials: it runs the agent, stores what it leaves, and has that graded.
type trialRunner struct {
	*grader
	config    *runConfig
	drift     runs.Drift
	gateway   *gateway.Gateway
	installer *agent.Installer

	// faults counts the trials in a row whose agent could not work.
	faults atomic.Int32
	// agentWorks says that the agent has worked in a trial of this call, so that it is set up correctly.
	agentWorks atomic.Bool
	// falseStarts are the trials that ended in that kind of fault. The grader's lock guards them.
	falseStarts []*slot
}

// finish is the [trialFunc] of a run.
func (r *trialRunner) finish(ctx context.Context, s *slot) (task.Status, error) {
	if s.record.Worked {
		return r.gradeStored(ctx, s)
	}
	judge, err := r.judge(ctx, s.task)
	if err == nil {
		err = judge.Ready(ctx) // No agent is paid for unless the real fix passes.
	}
	if err != nil {
		return r.giveUp(ctx, s, err)
	}
	err = r.workTwice(ctx, judge, s)
	if failure, ok := errors.AsType[fault](err); ok {
		return r.fail(ctx, s, failure)
	}
	if err != nil {
		return "", err
	}
	r.faults.Store(0)
	r.agentWorks.Store(true)
	return r.gradeStored(ctx, s)
}

// workTwice tries once more after a fault, unless that may be the agent's own.
func (r *trialRunner) workTwice(ctx context.Context, judge *grading.Judge, s *slot) error {
	err := r.work(ctx, judge, s)
	first, failed := errors.AsType[fault](err)
	if !failed || first.kind == falseStart || ctx.Err() != nil {
		return err
	}
	idleWorks := first.kind == brokenSandbox && r.sandboxWorks(ctx, judge, s.task)
	err = r.work(ctx, judge, s)
	second, failed := errors.AsType[fault](err)
	if !failed || second.kind != brokenSandbox || !idleWorks || r.host.DiskFull(second.error) != nil {
		return err
	}
	detail := "the agent broke its sandbox twice, which works without it: " + err.Error()
	s.record.Grade = gradeOf(s.task, task.Unresolved, detail)
	s.record.Worked = true
	s.record.NoPatch = true
	return s.Save(s.record)
}

// sandboxWorks starts a trial's sandbox with an idle command in the agent's place.
func (r *trialRunner) sandboxWorks(ctx context.Context, judge *grading.Judge, t task.Task) bool {
	workspace, err := r.host.Prepare(ctx, judge.Subject())
	if err != nil {
		return false
	}
	defer workspace.Close()
	run, err := r.agentRun(ctx, workspace, t, r.gateway.Session(gateway.Project{}, func(error) {}))
	if err != nil {
		return false
	}
	run.Argv = []string{"sh", "-c", ":"}
	run.Stdout = io.Discard
	run.Stderr = io.Discard
	run.Transcript = io.Discard
	_, err = testbed.NewAgentSandbox(workspace).Run(ctx, run)
	return err == nil
}

// fail stores a fault, and stops the run after too many.
func (r *trialRunner) fail(ctx context.Context, s *slot, failure fault) (task.Status, error) {
	status, err := r.giveUp(ctx, s, failure.error)
	if err != nil {
		return status, err
	}
	if failure.kind == falseStart {
		r.mu.Lock()
		r.falseStarts = append(r.falseStarts, s)
		r.mu.Unlock()
		if r.agentWorks.Load() {
			return task.Unresolved, nil
		}
	}
	if r.faults.Add(1) >= maxFaults {
		return status, fmt.Errorf("stopping, since the agent could not work in %d trials in a row: %w", maxFaults, failure)
	}
	return status, nil
}

// giveUp stores an infra_error, unless its cause is one that stops the run.
func (r *trialRunner) giveUp(ctx context.Context, s *slot, cause error) (task.Status, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := r.host.DiskFull(cause); err != nil {
		return "", err
	}
	return task.Errored, s.saveGrade(gradeOf(s.task, task.Errored, cause.Error()))
}

// gradeFalseStarts grades them as the agent's own failures, if other trials have shown that it is set up correctly.
func (r *trialRunner) gradeFalseStarts(ctx context.Context) error {
	if !r.agentWorks.Load() || len(r.falseStarts) == 0 {
		return nil
	}
	for _, s := range r.falseStarts {
		s.record.Worked = true
		s.record.Tests = ""
		if err := s.Save(s.record); err != nil {
			return err
		}
	}
	return r.each(ctx, "grade", r.falseStarts, r.gradeStored)
}

// work runs the agent, and stores all that it left before any of that is graded.
func (r *trialRunner) work(ctx context.Context, judge *grading.Judge, s *slot) error {
	if err := r.gateway.Halted(); err != nil {
		return err
	}
	if err := s.SetAside(); err != nil {
		return err
	}
	s.record = runs.Record{Trial: task.Trial{Number: s.record.Number}, MadeWith: &r.drift}
	workspace, err := r.host.Prepare(ctx, judge.Subject())
	if err != nil {
		return fault{err, outside}
	}
	defer workspace.Close()
	own := leak.Project{Repo: s.task.Repo, Packages: leak.Packages(workspace.Plan.Base)}
	halting, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	session := r.gateway.Session(gateway.Project{Is: own.MayBe, Fix: leak.FixOf(s.task.Patch)}, abort)
	run, err := r.agentRun(ctx, workspace, s.task, session)
	if err != nil {
		return err
	}
	var transcript strings.Builder
	log := &testbed.Excerpt{Size: int(r.host.Settings().Limits.LogBytes / 3)}
	run.Stdout = log
	run.Stderr = log
	run.Transcript = &transcript
	work, workErr := testbed.NewAgentSandbox(workspace).Run(halting, run)
	halt := context.Cause(halting)
	passed := session.Record()
	if r.config.agent.Name == agent.Gold {
		work.Patch = judge.Gold()
	}
	s.record.Packages = own.Packages
	s.record.Trial = task.Trial{
		Number:   s.record.Number,
		Seconds:  work.Time.Round(time.Millisecond).Seconds(),
		ExitCode: work.ExitCode,
		Limit:    work.Limit,
		LeftOut:  work.LeftOut,
		Tokens:   passed.Tokens(),
	}
	err = errors.Join(
		s.Write(runs.PatchFile, work.Patch),
		s.Write(runs.TranscriptFile, transcript.String()),
		s.Write(runs.AgentLog, log.String()),
		s.saveGatewayRecord(passed),
	)
	switch {
	case halt != nil:
		return halt
	case err != nil:
		return err
	case workErr != nil && work.Time > 0:
		return fault{workErr, brokenSandbox}
	case workErr != nil:
		return fault{workErr, outside}
	}
	if err := r.hindrance(ctx, work, passed, cmp.Or(log.String(), transcript.String())); err != nil {
		return err
	}
	s.record.Worked = true
	return s.Save(s.record)
}

// agentRun describes how the agent is started in a workspace, and installs it if need be.
func (r *trialRunner) agentRun(
	ctx context.Context, workspace *testbed.Workspace, t task.Task, session *gateway.Session,
) (testbed.AgentRun, error) {
	c := r.config
	prompt, err := statement.PromptFiles(r.data, t)
	if err != nil {
		return testbed.AgentRun{}, err
	}
	hasGateway := c.endpoint.Protocol != "" || len(c.registries) > 0
	program, env, err := r.installer.Program(ctx, workspace, hasGateway)
	if err != nil {
		return testbed.AgentRun{}, err
	}
	env = append(env, "FIXMINE_TRANSCRIPT_FILE="+testbed.TranscriptFile)
	run := testbed.AgentRun{
		Session: testbed.Session{
			Argv:        []string{"sh", "-c", c.agent.Script},
			Env:         slices.Concat(env, r.gateway.Env(), c.agent.Env(c.Agent.Model, c.Agent.Effort, c.endpoint)),
			Stdin:       strings.NewReader(prompt[statement.PromptName]),
			PromptFiles: prompt,
		},
		Program:    program,
		Time:       time.Duration(c.AgentTimeoutSeconds * float64(time.Second)),
		MayInstall: len(c.registries) > 0,
	}
	if hasGateway {
		run.Listener = &sandbox.Listener{Port: gateway.Port, Serve: session.Serve}
	}
	if c.AgentFiles == "strip" {
		run.Strip = agent.IsInstructions
	}
	return run, nil
}
