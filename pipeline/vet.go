package pipeline

import (
	"context"
	"strings"

	"github.com/fixmine/fixmine/export"
	"github.com/fixmine/fixmine/internal/dataset/shard"
	"github.com/fixmine/fixmine/internal/dataset/store"
	"github.com/fixmine/fixmine/internal/statement/fairness"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// Vet is [validate.Vet] for all tasks or one shard's, and then writes what it has found to
// the dataset. It needs no source repository. A later build keeps the findings.
func Vet(ctx context.Context, opts validate.VetOptions, s Shard) ([]validate.Vetted, error) {
	var vetted []validate.Vetted
	vet := func(dir string, ids []string) (err error) {
		opts.Dir = dir
		if s.Count > 0 {
			opts.Filter = task.Filter{IDs: ids, Retired: true}
		}
		if s.Count == 0 || len(ids) > 0 { // A filter without ids would choose every task.
			if vetted, err = validate.Vet(ctx, opts); err != nil {
				return err
			}
		}
		return applyVetting(ctx, dir, opts.Warn)
	}
	err := shard.Part(s).OnTasks(ctx, opts.Dir, store.Share{Stage: store.StageVet}, opts.Filter, opts.Warn, vet)
	return vetted, err
}

func applyVetting(ctx context.Context, dir string, warn func(string)) error {
	return export.Rewrite(ctx, dir, warn, func(t task.Task) (task.Task, error) { return withVetting(store.At(dir), t) })
}

// withVetting gives a task the stored findings on its hunks.
func withVetting(from store.Store, t task.Task) (task.Task, error) {
	vetting, err := from.Vettings().Load(t)
	if vetting.Done {
		t = fairness.WithHunks(t, vetting.Hunks)
	}
	return t, err
}

// Retire is [validate.Verify], for the retired tasks too. It flags each task that is
// disproved as retired, and takes that flag from each that holds again.
func Retire(ctx context.Context, opts validate.VerifyOptions) ([]validate.Check, error) {
	lock, err := store.At(opts.Dir).LockDataset()
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	opts.Retired = true
	checks, err := validate.Verify(ctx, opts)
	if err != nil || !checks[0].OK { // The first check is that of the dataset's files.
		return checks, err
	}
	byID := map[string]validate.Check{}
	for _, check := range checks {
		byID[check.InstanceID] = check
	}
	update := func(t task.Task) (task.Task, error) {
		check := byID[t.InstanceID]
		if check.OK && t.Has(task.FlagRetired) {
			t.Unflag(task.FlagRetired)
		} else if check.Disproved != "" && !t.Has(task.FlagRetired) {
			t.SetEvidence(append(t.ReadEvidence(), task.Evidence{
				Flag: task.FlagRetired, Text: strings.ToValidUTF8(check.Disproved, ""),
				Why: "`fixmine verify --retire` found that it no longer holds",
			}))
		}
		return t, nil
	}
	for t, err := range Tasks(opts.Dir) {
		if check := byID[t.InstanceID]; err != nil || check.OK && t.Has(task.FlagRetired) || check.Disproved != "" {
			return checks, export.Rewrite(ctx, opts.Dir, opts.Warn, update)
		}
	}
	return checks, nil
}
