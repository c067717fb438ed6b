package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/fixmine/fixmine/internal/pool"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// queue is the changes of one repository in the order of validation, without those that were dropped for good.
type queue struct {
	repo  string
	items []queued
	// open counts the items that have no lasting verdict, and room is how many items may become tasks.
	open, room int
}

type queued struct {
	*entry
	// holds marks a candidate that is known to make a task. It is not judged again, but counts towards the limit.
	holds bool
}

// makeQueues returns, for each repository, its tasks to validate again and then its candidates.
// It leaves out the queues that have nothing to judge.
func makeQueues(l *ledger) ([]queue, error) {
	var all []queue
	candidates := l.candidates()
	for _, settings := range l.mined.Settings.Each() {
		tasks, err := revalidations(l, settings.Repo)
		if err != nil {
			return nil, err
		}
		again := queue{repo: settings.Repo, room: unlimited}
		for _, t := range tasks {
			if t.Reason.Retried() && l.share.OwnsByHash(t.InstanceID) {
				again.items = append(again.items, queued{entry: t})
				again.open++
			}
		}
		fresh := queue{repo: settings.Repo, room: l.room(settings)}
		for _, e := range candidates[settings.Repo] {
			if len(fresh.items)-fresh.open == fresh.room {
				break
			}
			verdict, err := l.verdict(e)
			switch {
			case err != nil:
				return nil, err
			case verdict.Reason == "":
				fresh.items = append(fresh.items, queued{entry: e, holds: true})
			case verdict.Reason.Retried() && l.share.Owns(e.InstanceID):
				fresh.items = append(fresh.items, queued{entry: e})
				fresh.open++
			}
		}
		all = append(all, again, fresh)
	}
	return slices.DeleteFunc(all, func(q queue) bool { return q.open == 0 }), nil
}

// expected is how many items are judged in all, if each one that is still to come holds.
func (q queue) expected(judged, held int) int { return min(q.open, judged+q.room-held) }

// run judges the items until the queue has no more room, and stores each verdict as it is reached.
func (q queue) run(ctx context.Context, l *ledger, validator *validate.Validator, progress *task.Progress, opts Options) error {
	inOtherQueues := progress.Total - q.expected(0, 0)
	var mu sync.Mutex
	var judged, held int
	return pool.Until(ctx, opts.Jobs, q.room, q.items, func(ctx context.Context, item queued) (bool, error) {
		var verdict task.Verdict
		if !item.holds {
			var err error
			if verdict, err = judge(ctx, l, validator, item.entry); err != nil {
				return false, err
			}
		}
		mu.Lock()
		defer mu.Unlock()
		if verdict.Reason == "" {
			held++
		}
		if !item.holds {
			judged++
			progress.Total = inOtherQueues + q.expected(judged, held)
			progress.Step(item.InstanceID, cmp.Or(string(verdict.Reason), "task")).Send(opts.Progress)
		}
		return verdict.Reason == "", nil
	})
}

func judge(ctx context.Context, l *ledger, validator *validate.Validator, e *entry) (task.Verdict, error) {
	change, err := l.change(e)
	if err != nil {
		return task.Verdict{}, err
	}
	var log bytes.Buffer
	verdict, err := validator.Validate(ctx, change, &log)
	if err != nil {
		return task.Verdict{}, err
	}
	return verdict, l.dir.store().Verdicts().Save(change, l.mined.Settings.For(e.Repo), verdict, log.Bytes())
}
