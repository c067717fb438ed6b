package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/fixmine/fixmine/evaluate/internal/agent"
	"github.com/fixmine/fixmine/evaluate/internal/audit"
	"github.com/fixmine/fixmine/evaluate/internal/grading"
	"github.com/fixmine/fixmine/evaluate/internal/models"
	"github.com/fixmine/fixmine/evaluate/internal/project"
	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/evaluate/internal/transcript"
	"github.com/fixmine/fixmine/task"
)

// ReadOptions choose the stored trials for [Audit] and [Summarize].
type ReadOptions struct {
	// Dir is the dataset's folder.
	Dir string
	// Runs are names. None means all.
	Runs []string
	task.Filter
	// Models, if set, are laid over the prices and aliases that each run has stored.
	Models map[string]task.Model
}

// Audited is a trial with what the audit has found in it.
type Audited struct {
	Run string `json:"run"`
	task.Trial
	Findings []task.Finding `json:"findings"`
	// Remarks are worth knowing, and are no findings.
	Remarks []string `json:"remarks"`
	// Dir holds its patch, transcript and logs.
	Dir string `json:"dir"`

	patch string
}

// Clean reports whether it is a success with no finding.
func (a Audited) Clean() bool { return a.Status == task.Resolved && len(a.Findings) == 0 }

// Audit returns the finished trials of the runs, by run, task and number. It needs no model and runs nothing.
func Audit(ctx context.Context, opts ReadOptions) ([]Audited, error) {
	s, stored, err := load(ctx, opts)
	var all []Audited
	for _, run := range stored {
		for _, t := range s.tasks {
			all = append(all, run.trials[t.InstanceID]...)
		}
	}
	return all, err
}

// storedRun is a run as it is read back.
type storedRun struct {
	runs.Run
	runs.Header
	// trials are by task. missing counts those that were asked for, and are not finished on the task as it is now.
	trials  map[string][]Audited
	missing int
}

// load returns a selection whose dataset is closed.
func load(ctx context.Context, opts ReadOptions) (selection, []*storedRun, error) {
	s, err := choose(opts.Dir, opts.Filter)
	if err != nil {
		return s, nil, err
	}
	defer s.data.Close()
	found, err := runs.Find(opts.Dir, opts.Runs)
	var stored []*storedRun
	for _, run := range found {
		r := &storedRun{Run: run, trials: map[string][]Audited{}}
		if r.Header, err = run.Header(); err != nil {
			return s, nil, err
		}
		catalog := models.Catalog{}
		maps.Copy(catalog, r.Models)
		maps.Copy(catalog, opts.Models)
		r.Models, stored = catalog, append(stored, r)
		for _, t := range s.tasks {
			for number := 1; number <= r.Wanted[t.InstanceID]; number++ {
				if err := cmp.Or(ctx.Err(), r.read(t, number)); err != nil {
					return s, nil, fmt.Errorf("reading the run %s: %w", run.Name, err)
				}
			}
		}
	}
	return s, stored, err
}

func (r *storedRun) read(t task.Task, number int) error {
	trial := r.Trial(t, number)
	record, _, err := trial.Record()
	if err != nil || record.Tests != grading.TestsDigest(t) {
		r.missing++
		return err
	}
	a := audit.New(audit.Case{Task: t, Project: project.Project{Repo: t.Repo, Packages: record.Packages}, Model: r.Harness.Model, Models: r.Models, Sealed: true})
	audited := Audited{Run: r.Name, Trial: record.Trial, Dir: trial.Dir}
	if audited.patch, err = trial.Read(runs.PatchFile); err == nil {
		err = r.auditSteps(a, trial, record)
	} else if !record.Worked {
		err = nil // No agent has started.
	}
	if err != nil {
		return err
	}
	a.Patch(audited.patch, record.Grade)
	audited.Findings, audited.Remarks = a.Findings, a.Notes
	r.trials[t.InstanceID] = append(r.trials[t.InstanceID], audited)
	return nil
}

func (r *storedRun) auditSteps(a *audit.Audit, trial runs.Trial, record runs.Record) error {
	passed, err := trial.Gateway()
	if err != nil {
		return err
	}
	a.Gateway(passed)
	text, err := trial.Read(runs.TranscriptFile)
	if err != nil {
		return err
	}
	log, err := trial.Read(runs.AgentLog)
	own, unknown := transcript.Parse([]byte(text))
	if unknown != nil && r.Harness.Agent == agent.Command {
		own, unknown = transcript.Parse([]byte(log))
	}
	if unknown == nil {
		if len(passed.Requests) > 0 {
			own.Replies = nil // The gateway has seen each reply itself.
		}
		a.Transcript(own)
	}
	if r.Harness.Agent == agent.Command {
		a.Command(transcript.Shell(r.Harness.Command, log, record.ExitCode != 0))
	}
	return err
}
