package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/evaluate/internal/grading"
	"github.com/fixmine/fixmine/evaluate/internal/project"
	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/internal/answer"
	"github.com/fixmine/fixmine/internal/brief"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
)

// maxFaults is how many trials in a row may fail to start before the run stops.
const maxFaults = 3

// fault is why an agent could not work on one trial. Any other error stops the run.
type fault struct{ error }

// finish takes a trial to its end. The status is empty for one that is cut short.
func (r *runner) finish(ctx context.Context, s slot) (task.Status, error) {
	if !s.record.Worked {
		judge, err := r.judge(ctx, s.task)
		if err == nil {
			err = judge.Ready(ctx) // Before anything is paid for.
		}
		if err != nil {
			return r.giveUp(ctx, s, err)
		}
		if err = r.work(ctx, judge, &s); errors.As(err, &fault{}) && ctx.Err() == nil {
			err = r.work(ctx, judge, &s)
		}
		if errors.As(err, &fault{}) {
			status, stop := r.giveUp(ctx, s, err)
			if stop == nil && r.faults.Add(1) >= maxFaults {
				stop = fmt.Errorf("stopping, since the agent could not work in %d trials in a row: %w", maxFaults, err)
			}
			return status, stop
		} else if err != nil {
			return "", err
		}
		r.faults.Store(0)
	}
	patch, err := s.Read(runs.PatchFile)
	if err != nil {
		return "", err
	}
	grade, log := r.grade(ctx, s.task, patch)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if s.record.Limit == string(sandbox.TimeLimit) && grade.Status == task.Unresolved {
		grade.Status, grade.Detail = task.TimedOut, "the agent ran out of time; "+grade.Detail
	}
	s.record.Grade, s.record.Tests = grade, grading.TestsDigest(s.task)
	return grade.Status, cmp.Or(s.Write(runs.TestLog, log), s.Save(s.record))
}

func (r *runner) giveUp(ctx context.Context, s slot, cause error) (task.Status, error) {
	if stop := cmp.Or(ctx.Err(), r.lab.DiskFull(cause)); stop != nil {
		return "", stop
	}
	s.record.Grade, s.record.Tests = errored(s.task, cause.Error()), grading.TestsDigest(s.task)
	return task.Errored, s.Save(s.record)
}

// work runs the agent, and stores all that it left before any of that is graded.
func (r *runner) work(ctx context.Context, judge *grading.Judge, s *slot) error {
	if err := cmp.Or(r.gateway.Halted(), s.Reset()); err != nil {
		return err
	}
	bed, err := r.lab.Prepare(ctx, judge.Subject())
	if err != nil {
		return fault{err}
	}
	defer bed.Close()
	job, err := r.job(ctx, bed, s.task)
	if err != nil {
		return err
	}
	own := project.Project{Repo: s.task.Repo, Packages: project.Packages(bed.Files())}
	halting, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	session := r.gateway.Session(gateway.Project{Is: own.MayBe, Fix: answer.Of(s.task.Patch)}, abort)
	if r.hasGateway() {
		job.Door = &sandbox.Door{Port: gateway.Port, Serve: session.Serve}
	}
	var transcript strings.Builder
	log := &testbed.Excerpt{Size: int(r.lab.Settings().Limits.LogBytes / 3)}
	job.Stdout, job.Stderr, job.Transcript = log, log, &transcript
	work, err := bed.Work(halting, job)
	passed := session.Record()
	if halting.Err() != nil {
		return context.Cause(halting)
	}
	if r.agent.Name == agent.Gold {
		work.Patch = judge.Gold()
	}
	s.record = runs.Record{Packages: own.Packages, Trial: task.Trial{
		Number: s.record.Number, Seconds: work.Time.Round(time.Millisecond).Seconds(), ExitCode: work.ExitCode, Limit: work.Limit, LeftOut: work.LeftOut, Tokens: passed.Tokens(),
	}}
	if err := errors.Join(s.Write(runs.PatchFile, work.Patch), s.Write(runs.TranscriptFile, transcript.String()), s.Write(runs.AgentLog, log.String()), s.SaveGateway(passed)); err != nil {
		return err
	}
	if err = cmp.Or(err, r.hindrance(work, passed, cmp.Or(log.String(), transcript.String()))); err != nil {
		return fault{err}
	}
	s.record.Worked = true
	return s.Save(s.record)
}

func (r *runner) hasGateway() bool { return r.endpoint.Protocol != "" || len(r.registries) > 0 }

func (r *runner) job(ctx context.Context, bed *testbed.Bed, t task.Task) (job testbed.Job, err error) {
	job.Time, job.MayInstall = time.Duration(r.opts.AgentTimeoutSeconds*float64(time.Second)), len(r.registries) > 0
	if job.Brief, err = brief.Files(r.data, t); err != nil {
		return job, err
	} else if job.Program, job.Env, err = r.installer.Program(ctx, bed, r.hasGateway()); err != nil {
		return job, err
	}
	job.Argv, job.Stdin = []string{"sh", "-c", r.agent.Script}, strings.NewReader(job.Brief[brief.PromptName])
	job.Env = append(append(job.Env, r.gateway.Env()...), "FIXMINE_TRANSCRIPT_FILE="+testbed.TranscriptFile,
		"FIXMINE_MODEL="+r.opts.Agent.Model, "FIXMINE_EFFORT="+r.opts.Agent.Effort, "FIXMINE_PROTOCOL="+r.endpoint.Protocol, "FIXMINE_AUTH="+r.endpoint.Auth)
	if r.opts.AgentFiles == "strip" {
		job.Strip = agent.IsInstructions
	}
	return job, nil
}

// hindrance is what kept an agent from a fair try, if anything did.
func (r *runner) hindrance(work testbed.Work, passed gateway.Record, printed string) error {
	const notFound = 127
	switch idle := work.Patch == "" && passed.Answered == 0; {
	case passed.Fault != "":
		return errors.New(passed.Fault)
	case idle && passed.Misdirected != "":
		return errors.New(passed.Misdirected)
	case work.Limit == string(sandbox.TimeLimit) && passed.Waited > work.Time/10:
		return fmt.Errorf("the agent ran out of time, of which %v went to the endpoint's rate limit; try fewer --jobs", passed.Waited)
	case r.agent.IsProgram() && passed.Answered == 0, idle && r.endpoint.Protocol != "" && len(passed.Requests) == 0 && work.ExitCode != 0 && work.Limit == "":
		return fmt.Errorf("the agent ended with status %d before any reply of the model:\n%s", work.ExitCode, testbed.LastLines(printed))
	case idle && work.ExitCode == notFound && strings.Count(strings.TrimSpace(printed), "\n") == 0:
		return fmt.Errorf("the command did not start: %s; --agent-dir shows a folder of yours at %s", testbed.LastLines(printed), testbed.ProgramDir)
	}
	return nil
}
