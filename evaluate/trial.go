package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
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

// finish takes a trial to its end. The status is empty for one that is cut short.
func (r *runner) finish(ctx context.Context, s slot) (task.Status, error) {
	if !s.record.Worked {
		judge, err := r.judge(ctx, s.task)
		if err == nil {
			err = judge.Ready(ctx) // Before anything is paid for.
		}
		if err != nil {
			return r.giveUp(ctx, &s, err)
		}
		err = r.workTwice(ctx, judge, &s)
		if failure, ok := errors.AsType[fault](err); ok {
			return r.fail(ctx, s, failure)
		}
		if err != nil {
			return "", err
		}
		r.faults.Store(0)
		r.proven.Store(true)
	}
	if s.record.NoPatch {
		return s.record.Status, nil
	}
	grade, err := r.gradeStored(ctx, s)
	return grade.Status, err
}

// workTwice tries once more after a fault, unless that may be the agent's own.
func (r *runner) workTwice(ctx context.Context, judge *grading.Judge, s *slot) error {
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
	s.record.Grade = task.Grade{InstanceID: s.task.InstanceID, Status: task.Unresolved, Detail: detail}
	s.record.Worked = true
	s.record.NoPatch = true
	return s.Save(s.record)
}

// sandboxWorks makes a trial in which nothing takes the agent's place.
func (r *runner) sandboxWorks(ctx context.Context, judge *grading.Judge, t task.Task) bool {
	workspace, err := r.host.Prepare(ctx, judge.Subject())
	if err != nil {
		return false
	}
	defer workspace.Close()
	job, err := r.job(ctx, workspace, t, r.gateway.Session(gateway.Project{}, func(error) {}))
	if err != nil {
		return false
	}
	job.Argv = []string{"sh", "-c", ":"}
	job.Stdout = io.Discard
	job.Stderr = io.Discard
	job.Transcript = io.Discard
	_, err = testbed.NewAgentSandbox(workspace).Run(ctx, job)
	return err == nil
}

// fail stores a fault, and stops the run after too many.
func (r *runner) fail(ctx context.Context, s slot, failure fault) (task.Status, error) {
	status, err := r.giveUp(ctx, &s, failure.error)
	if err != nil {
		return status, err
	}
	if failure.kind == falseStart {
		r.mu.Lock()
		r.falseStarts = append(r.falseStarts, s)
		r.mu.Unlock()
		if r.proven.Load() {
			return task.Unresolved, nil
		}
	}
	if r.faults.Add(1) >= maxFaults {
		return status, fmt.Errorf("stopping, since the agent could not work in %d trials in a row: %w", maxFaults, failure)
	}
	return status, nil
}

func (r *runner) giveUp(ctx context.Context, s *slot, cause error) (task.Status, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := r.host.DiskFull(cause); err != nil {
		return "", err
	}
	s.record.Grade = errored(s.task, cause.Error())
	s.record.Tests = grading.TestsDigest(s.task)
	return task.Errored, s.Save(s.record)
}

// gradeFalseStarts holds them against an agent that has shown in other trials that it is set up rightly.
func (r *runner) gradeFalseStarts(ctx context.Context) error {
	if !r.proven.Load() || len(r.falseStarts) == 0 {
		return nil
	}
	for i := range r.falseStarts {
		s := &r.falseStarts[i]
		s.record.Worked = true
		s.record.Tests = ""
		if err := s.Save(s.record); err != nil {
			return err
		}
	}
	return r.each(ctx, "grade", len(r.falseStarts), func(i int) (string, string, error) {
		grade, err := r.gradeStored(ctx, r.falseStarts[i])
		return r.falseStarts[i].String(), string(grade.Status), err
	})
}

// work runs the agent, and stores all that it left before any of that is graded.
func (r *runner) work(ctx context.Context, judge *grading.Judge, s *slot) error {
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
	own := leak.Project{Repo: s.task.Repo, Packages: leak.Packages(workspace.Files())}
	halting, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	session := r.gateway.Session(gateway.Project{Is: own.MayBe, Fix: leak.FixOf(s.task.Patch)}, abort)
	job, err := r.job(ctx, workspace, s.task, session)
	if err != nil {
		return err
	}
	var transcript strings.Builder
	log := &testbed.Excerpt{Size: int(r.host.Settings().Limits.LogBytes / 3)}
	job.Stdout = log
	job.Stderr = log
	job.Transcript = &transcript
	work, workErr := testbed.NewAgentSandbox(workspace).Run(halting, job)
	halt := context.Cause(halting)
	passed := session.Record()
	if r.agent.Name == agent.Gold {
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

func (r *runner) hasGateway() bool { return r.endpoint.Protocol != "" || len(r.registries) > 0 }

func (r *runner) job(ctx context.Context, workspace *testbed.Workspace, t task.Task, session *gateway.Session) (job testbed.AgentRun, err error) {
	job.Time = time.Duration(r.opts.AgentTimeoutSeconds * float64(time.Second))
	job.MayInstall = len(r.registries) > 0
	if r.hasGateway() {
		job.Listener = &sandbox.Listener{Port: gateway.Port, Serve: session.Serve}
	}
	if job.PromptFiles, err = statement.PromptFiles(r.data, t); err != nil {
		return job, err
	} else if job.Program, job.Env, err = r.installer.Program(ctx, workspace, r.hasGateway()); err != nil {
		return job, err
	}
	job.Argv, job.Stdin = []string{"sh", "-c", r.agent.Script}, strings.NewReader(job.PromptFiles[statement.PromptName])
	job.Env = append(job.Env, r.gateway.Env()...)
	job.Env = append(job.Env, "FIXMINE_TRANSCRIPT_FILE="+testbed.TranscriptFile)
	job.Env = append(job.Env, r.agent.Env(r.opts.Agent.Model, r.opts.Agent.Effort, r.endpoint)...)
	if r.opts.AgentFiles == "strip" {
		job.Strip = agent.IsInstructions
	}
	return job, nil
}
