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
	queues, err := j.queues()
	if err != nil {
		return err
	}
	progress := &task.Progress{Stage: "validate"}
	for _, q := range queues {
		progress.Total += q.least(0, 0)
	}
	if progress.Total > 0 {
		progress.Send(j.Progress)
	}
	for _, q := range queues {
		if err := j.validateRepo(ctx, q, progress); err != nil {
			return err
		}
	}
	return nil
}

// queues are those with something to judge: of each repository, its tasks to validate again and then its candidates.
func (j *job) queues() (all []queue, _ error) {
	candidates := j.candidates()
	for _, settings := range j.state.Settings.Each() {
		open, err := j.openRevalidations(settings)
		if err != nil {
			return nil, err
		}
		again := queue{settings: settings, room: unlimited}
		for _, e := range open {
			if j.ownsRevalidation(e) {
				again.add(e, false)
			}
		}
		fresh, err := j.queue(settings, candidates[settings.Repo])
		if err != nil {
			return nil, err
		}
		all = append(all, again, fresh)
	}
	return slices.DeleteFunc(all, func(q queue) bool { return q.open == 0 }), nil
}

func (j *job) validator(ctx context.Context, settings task.Settings) (*validate.Validator, error) {
	dir, err := filepath.Abs(j.Dir)
	if err != nil {
		return nil, err
	}
	if err := j.holdSource(ctx, settings.Repo); err != nil {
		return nil, err
	}
	credentials := j.Credentials
	if at := indexOf(j.wanted, settings.Repo); at >= 0 {
		credentials = j.wanted[at].Credentials
	}
	return validate.New(ctx, validate.Options{
		Repo: j.state.Sources[settings.Repo].Path, Settings: settings, Sandbox: j.Sandbox, Credentials: credentials,
		Preferred: j.past.versions[settings.Repo], Snapshot: j.storedSnapshot, Hide: append(j.state.Paths(), dir), Warn: j.Warn,
	})
}

// validateRepo starts a candidate only while those before it could leave the limit
// unmet, so the tasks that are kept do not depend on the number of jobs.
func (j *job) validateRepo(ctx context.Context, q queue, progress *task.Progress) error {
	settings := q.settings
	queue := q.items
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
	others := progress.Total - q.least(0, 0)
	before := progress.Done
	crew := newCrew(j.Jobs)
	jobs := crew.least
	look := time.Tick(idleInterval)
	done := make(chan judgement)
	var failure error
	for held, running := 0, 0; ; {
		for ; len(queue) > 0 && failure == nil && running < jobs && held+running < q.room; queue = queue[1:] {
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
			running = running - 1
			jobs = crew.least
		}
		if result.err != nil {
			if failure == nil {
				failure = result.err
			}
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
	// open counts those that may still have to be judged, and room is how many may become tasks.
	open, room int
}

func (q *queue) add(e *entry, holds bool) {
	q.items = append(q.items, queued{e, holds})
	if !holds {
		q.open++
	}
}

type queued struct {
	*entry
	// holds marks a candidate that is known to make a task.
	holds bool
}

// least is how many are judged in all, if each of the next candidates holds.
func (q queue) least(done, held int) int {
	return min(q.open, done+q.room-held)
}

func (j *job) queue(settings task.Settings, candidates []*entry) (queue, error) {
	q := queue{settings: settings, room: j.room(settings)}
	for _, e := range candidates {
		if len(q.items)-q.open == q.room {
			break
		}
		verdict, found, err := j.verdict(e, settings)
		switch {
		case err != nil:
			return q, err
		case (!found || verdict.Reason.Retried()) && j.owns(e):
			q.add(e, false)
		case found && verdict.Reason == "":
			q.add(e, true)
		}
	}
	return q, nil
}

func (j *job) judge(ctx context.Context, validator *validate.Validator, settings task.Settings, e *entry) judgement {
	change, err := j.change(e)
	if err != nil {
		return judgement{err: err}
	}
	var log bytes.Buffer
	verdict, err := validator.Judge(ctx, change, &log)
	if err != nil {
		return judgement{err: err}
	}
	err = j.store().Verdicts().Save(change, settings, verdict, log.Bytes())
	return judgement{e.InstanceID, verdict, err}
}
