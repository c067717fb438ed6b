package pipeline

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/shard"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// checkSandbox fails before any work is done if nothing could be validated on this machine.
func (v validation) checkSandbox(ctx context.Context, out listener) error {
	if v.spread != nil {
		return nil
	}
	recipe := v.general.Settings.Recipe
	if len(v.plan.repositories) == 1 { // Of several, one that needs more may fail alone.
		recipe = v.plan.repositories[0].Settings.Recipe
	}
	_, err := testbed.OpenSandbox(ctx, v.sandbox, recipe, out.warn)
	return err
}

// validateCandidates stores a verdict for each open candidate that this call owns, and tallies all verdicts.
func validateCandidates(ctx context.Context, l *ledger, v validation, out listener) (shard.Share, *Result, error) {
	share, err := v.takeShare(l)
	if err != nil {
		return share, nil, err
	}
	queues, err := makeQueues(l, share)
	if err != nil {
		return share, nil, err
	}
	var unready map[string]string
	if v.spread != nil {
		err = v.runElsewhere(ctx, l.dir, queues)
	} else {
		unready, err = v.runHere(ctx, l, queues, out)
	}
	if err != nil {
		return share, nil, err
	}
	result, err := tally(ctx, l, share, v.plan.leftOut, unready, out)
	return share, result, err
}

// takeShare describes the work by all that was mined, so that shards which saw different changes are never merged.
func (v validation) takeShare(l *ledger) (shard.Share, error) {
	if v.part.Count == 0 || v.spread != nil {
		return shard.Share{}, nil
	}
	settings := l.mined.Settings
	settings.Writer = ""
	record := store.Share{Stage: store.StageValidate, Work: cache.Key(digestSettings(settings), fmt.Sprint(l.mined.Live))}
	for _, s := range settings.Each() {
		record.Work = cache.Key(record.Work, fmt.Sprint(l.mined.Revalidates(s.Repo)))
		if l.mined.Sources[s.Repo].Failure != "" {
			record.Failed = append(record.Failed, s.Repo)
		}
	}
	for change, err := range l.mined.Changes() {
		if err != nil {
			return shard.Share{}, err
		}
		t := change.Task
		record.Work = cache.Key(record.Work, t.InstanceID, t.BaseCommit, t.FixCommit, t.ProblemStatement, string(change.Reason))
	}
	var items []shard.Item
	for _, e := range l.changes {
		if e.Reason == "" {
			items = append(items, shard.Item{ID: e.InstanceID, Group: e.Repo + " " + e.manifests})
		}
	}
	return v.part.Take(l.dir.path, record, items, l.afresh)
}

// runElsewhere takes only the verdicts from the shards, since the repositories are at hand here.
func (v validation) runElsewhere(ctx context.Context, dir *directory, queues []queue) error {
	if len(queues) == 0 {
		return nil
	}
	shards, err := v.spread(ctx, dir.path)
	if err != nil {
		return err
	}
	return dir.store().Borrow(shards...)
}

// runHere takes the queues in turn. It returns, by repository, why any could not be validated at all.
func (v validation) runHere(ctx context.Context, l *ledger, queues []queue, out listener) (map[string]string, error) {
	progress := &task.Progress{Stage: "validate"}
	for _, q := range queues {
		progress.Total += q.expected(0, 0)
	}
	if progress.Total > 0 {
		progress.Send(out.progress)
	}
	mayPassOver := len(l.mined.Settings.Repositories) > 0 && v.part.Count == 0
	unready := map[string]string{}
	for _, q := range queues {
		validator, err := v.newValidator(ctx, l, q.repo, out)
		if err != nil && ctx.Err() == nil && mayPassOver {
			out.warnf("%s is skipped: %v", q.repo, err)
			unready[q.repo] = err.Error()
			continue
		}
		if err != nil {
			return nil, err
		}
		err = q.run(ctx, l, validator, v.jobs, progress, out)
		_ = validator.Close() // The verdicts are stored, and the cache sweeps up what is left.
		if err != nil {
			return nil, err
		}
	}
	return unready, nil
}

func (v validation) newValidator(ctx context.Context, l *ledger, name string, out listener) (*validate.Validator, error) {
	dir, err := filepath.Abs(l.dir.path)
	if err != nil {
		return nil, err
	}
	repo := l.mined.Sources[name].Path
	if err := l.dir.holdClone(ctx, repo); err != nil {
		return nil, err
	}
	return validate.New(ctx, validate.Options{
		Repo: repo, Settings: l.mined.Settings.For(name), Sandbox: v.sandbox, Hide: append(l.mined.Paths(), dir),
		Credentials: findRepository(v.plan.repositories, name, v.general).Credentials,
		Preferred:   l.past.versions[name], Snapshot: l.past.snapshot, Warn: out.warn,
	})
}
