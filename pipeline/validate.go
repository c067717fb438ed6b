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

// candidates returns them in a fixed order, the likeliest to make a task first:
// fixes before features, and the newer before the older.
func candidates(changes []task.Change) []task.Change {
	rank := func(c task.Change) int {
		return slices.Index([]string{task.KindFix, task.KindFeature, task.KindOther}, c.Task.Kind)
	}
	ordered := slices.DeleteFunc(slices.Clone(changes), func(c task.Change) bool { return c.Reason != "" })
	slices.SortFunc(ordered, func(a, b task.Change) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Task.LandedAt, a.Task.LandedAt), cmp.Compare(a.Task.FixCommit, b.Task.FixCommit))
	})
	return ordered
}

type judged struct {
	change  task.Change
	verdict task.Verdict
	err     error
}

// validate starts a candidate only while those before it could leave the limit
// unmet, so the tasks that are kept do not depend on the number of jobs.
func (j *job) validate(ctx context.Context) error {
	settings := j.state.Settings
	queue, open := j.queue()
	if open == 0 {
		return nil
	}
	dir, err := filepath.Abs(j.Dir)
	if err != nil {
		return err
	}
	validator, err := validate.New(ctx, validate.Options{Repo: j.state.Source, Settings: settings, Sandbox: j.Sandbox, Credentials: j.Credentials, Hide: []string{dir}, Warn: j.Warn})
	if err != nil {
		return err
	}
	defer validator.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	progress := task.Progress{Stage: "validate", Total: open}
	if settings.Limit > 0 {
		progress.Total = min(open, settings.Limit)
	}
	progress.Send(j.Progress)
	crew := newCrew(j.Jobs)
	jobs, look := crew.least, time.Tick(idleInterval)
	done := make(chan judged)
	var failure error
	for held, running := 0, 0; ; {
		for ; len(queue) > 0 && failure == nil && running < jobs && (settings.Limit == 0 || held+running < settings.Limit); queue = queue[1:] {
			if next := queue[0]; next.holds {
				held++
			} else {
				running++
				go func() { done <- j.judge(ctx, validator, next.change) }()
			}
		}
		if running == 0 {
			return failure
		}
		var result judged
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
		if settings.Limit > 0 { // At best, each of the next candidates holds.
			progress.Total = min(open, progress.Done+1+settings.Limit-held)
		}
		progress.Step(result.change.Task.InstanceID, cmp.Or(string(result.verdict.Reason), "task")).Send(j.Progress)
	}
}

type queued struct {
	change task.Change
	// holds marks a candidate that is known to make a task.
	holds bool
}

// queue leaves out the candidates that were dropped for good. open counts those
// that may still have to be judged.
func (j *job) queue() (queue []queued, open int) {
	settings := j.state.Settings
	for _, change := range candidates(j.changes) {
		if settings.Limit > 0 && len(queue)-open == settings.Limit {
			break
		}
		switch verdict, ok := j.store().Verdict(change, settings); {
		case !ok || verdict.Reason.Retried():
			queue, open = append(queue, queued{change: change}), open+1
		case verdict.Reason == "":
			queue = append(queue, queued{change: change, holds: true})
		}
	}
	return queue, open
}

func (j *job) judge(ctx context.Context, validator *validate.Validator, change task.Change) judged {
	var log bytes.Buffer
	verdict, err := validator.Judge(ctx, change, &log)
	if err == nil {
		err = j.store().SaveVerdict(change, j.state.Settings, verdict, log.Bytes())
	}
	return judged{change: change, verdict: verdict, err: err}
}
