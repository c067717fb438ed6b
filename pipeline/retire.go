package pipeline

import (
	"context"
	"strings"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

// Retire is [validate.Verify], for the retired tasks too. It flags each that is
// disproved as retired, and takes that flag from each that holds again.
func Retire(ctx context.Context, opts validate.VerifyOptions) ([]validate.Check, error) {
	held, err := lockDataset(opts.Dir)
	if err != nil {
		return nil, err
	}
	defer held.Close()
	opts.Retired = true
	checks, err := validate.Verify(ctx, opts)
	if err != nil || !checks[0].OK {
		return checks, err
	}
	byID := map[string]validate.Check{}
	for _, check := range checks {
		byID[check.InstanceID] = check
	}
	changes := false
	for t, err := range Tasks(opts.Dir) {
		check := byID[t.InstanceID]
		changes = changes || err != nil || check.OK && t.Has(task.FlagRetired) || check.Disproved != ""
	}
	if !changes {
		return checks, nil
	}
	return checks, rewrite(ctx, opts.Dir, opts.Warn, func(_ *dataset.Dataset, t task.Task) (task.Task, error) {
		if check := byID[t.InstanceID]; check.OK && t.Has(task.FlagRetired) {
			t.Unflag(task.FlagRetired)
		} else if check.Disproved != "" && !t.Has(task.FlagRetired) {
			t.SetEvidence(append(t.ReadEvidence(), task.Evidence{Flag: task.FlagRetired, Text: strings.ToValidUTF8(check.Disproved, ""), Why: "`fixmine verify --retire` found that it no longer holds"}))
		}
		return t, nil
	})
}
