package pipeline

import (
	"context"
	"fmt"

	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/task"
)

// examine flags what may be unfair. It comes last, since it reads the final statement and the fail-to-pass tests.
func (j *job) examine(ctx context.Context, tasks []task.Task) error {
	repo, err := git.Open(ctx, j.state.Source)
	if err != nil {
		return err
	}
	defer repo.Close()
	for i, t := range tasks {
		tasks[i], err = fairness.Examine(t, func(texts []string, whole bool) ([]string, error) { return repo.Grep(ctx, t.BaseCommit, texts, whole) })
		if err != nil {
			return fmt.Errorf("checking that %s is fair: %w", t.InstanceID, err)
		} else if vetting := j.store().Vetting(t); vetting.Done {
			tasks[i] = fairness.WithHunks(tasks[i], vetting.Hunks)
		}
	}
	return nil
}
