package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

type judgement struct {
	id      string
	verdict task.Verdict
	err     error
}

// validate takes the repositories in turn.
func (j *job) validate(ctx context.Context) error {
	candidates, queues, progress := j.candidates(), map[string]queue{}, &task.Progress{Stage: "validate"}
	for _, settings := range j.state.Settings.Each() {
		q, err := j.queue(settings, candidates[settings.Repo])
		if err != nil {
			return err
		}
		queues[settings.Repo], progress.Total = q, progress.Total+q.least(0, 0)
	}
	if progress.Total > 0 {
		progress.Send(j.Progress)
	}
	for _, settings := range j.state.Settings.Each() {
		if q := queues[settings.Repo]; q.open > 0 {
			if err := j.validateRepo(ctx, q, progress); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) validator(ctx context.Context, settings task.Settings) (*validate.Validator, error) {
	dir, err := filepath.Abs(j.Dir)
	if err = cmp.Or(err, j.holdSource(ctx, settings.Repo)); err != nil {
		return nil, err
	}
	credentials := j.Credentials
	if at := slices.IndexFunc(j.wanted, func(r task.Repository) bool { return r.Settings.Repo == settings.Repo }); at >= 0 {
		credentials = j.wanted[at].Credentials
	}
	return validate.New(ctx, validate.Options{
		Repo: j.state.Sources[settings.Repo].Path, Settings: settings, Sandbox: j.Sandbox, Credentials: credentials, Hide: append(j.state.Paths(), dir), Warn: j.Warn,
	})
}

// validateRepo starts a candidate only while those before it could leave the limit
// unmet, so the tasks that are kept do not depend on the number of jobs.
func (j *job) validateRepo(ctx context.Context, q queue, progress *task.Progress) error {
	settings, queue := q.settings, q.items
	validator, err := j.validator(ctx, settings)
	if err != nil && ctx.Err() == nil && len(j.state.Settings.Repositories) > 0 && j.share == nil {
		j.warn("%s is passed over: %v", settings.Repo, err)
		j.unready[settings.Repo] = err.Error()
		return nil
	} else if err != nil {
		return err
	}
	defer validator.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	others, before := progress.Total-q.least(0, 0), progress.Done
	crew := newCrew(j.Jobs)
	jobs, look := crew.least, time.Tick(idleInterval)
	done := make(chan judgement)
	var failure error
	for held, running := 0, 0; ; {
		for ; len(queue) > 0 && failure == nil && running < jobs && (settings.Limit == 0 || held+running < settings.Limit); queue = queue[1:] {
			if next := queue[0]; next.holds {
				held++
			} else {
				running++
				go func() { done <- j.judge(ctx, validator, settings, next.entry) }()
			}
		}
		if running == 0 {
			return failure
		}
		var result judgement
		select {
		case <-look:
			idle, _ := readIdle()
			jobs = crew.size(running, idle)
			continue
		case result = <-done:
			running, jobs = running-1, crew.least
		}
		if result.err != nil {
			failure = cmp.Or(failure, result.err)
			stop()
			continue
		}
		if result.verdict.Reason == "" {
			held++
		}
		progress.Total = others + q.least(progress.Done+1-before, held)
		progress.Step(result.id, cmp.Or(string(result.verdict.Reason), "task")).Send(j.Progress)
	}
}

// queue is one repository's candidates, without those that were dropped for good.
type queue struct {
	settings task.Settings
	items    []queued
	// open counts those that may still have to be judged.
	open int
}

type queued struct {
	*entry
	// holds marks a candidate that is known to make a task.
	holds bool
}

// least is how many are judged in all, if each of the next candidates holds.
func (q queue) least(done, held int) int {
	if q.settings.Limit == 0 {
		return q.open
	}
	return min(q.open, done+q.settings.Limit-held)
}

func (j *job) queue(settings task.Settings, candidates []*entry) (queue, error) {
	q := queue{settings: settings}
	for _, e := range candidates {
		if settings.Limit > 0 && len(q.items)-q.open == settings.Limit {
			break
		}
		change, err := j.change(e)
		if err != nil {
			return q, err
		}
		switch verdict, ok := j.store().Verdict(change, settings); {
		case (!ok || verdict.Reason.Retried()) && j.owns(e):
			q.items, q.open = append(q.items, queued{entry: e}), q.open+1
		case ok && verdict.Reason == "":
			q.items = append(q.items, queued{e, true})
		}
	}
	return q, nil
}

func (j *job) judge(ctx context.Context, validator *validate.Validator, settings task.Settings, e *entry) (result judgement) {
	var log bytes.Buffer
	change, err := j.change(e)
	if result.id = e.InstanceID; err == nil {
		result.verdict, err = validator.Judge(ctx, change, &log)
	}
	if result.err = err; err == nil {
		result.err = j.store().SaveVerdict(change, settings, result.verdict, log.Bytes())
	}
	return result
}
