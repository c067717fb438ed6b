package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/review"
	"github.com/fixmine/fixmine/internal/store"
	"github.com/fixmine/fixmine/task"
)

// examine comes last, since it reads the final statements.
func (j *job) examine(ctx context.Context, tasks []task.Task) error {
	decisions, err := review.Read(j.Dir)
	if err != nil {
		return err
	}
	repo, err := git.Open(ctx, j.state.Source)
	if err != nil {
		return err
	}
	defer repo.Close()
	for i, t := range tasks {
		base := func(texts []string, whole bool) ([]string, error) { return repo.Grep(ctx, t.BaseCommit, texts, whole) }
		if tasks[i], err = annotate(t, base, decisions, j.store()); err != nil {
			return err
		}
	}
	return nil
}

// annotate gives a task, which has all its fail-to-pass tests, what the rules of
// fairness, its reviewers and its vetting say.
func annotate(t task.Task, base fairness.Base, decisions review.Decisions, state store.Store) (task.Task, error) {
	examined, err := fairness.Examine(t, base)
	if err != nil {
		return t, fmt.Errorf("checking that %s is fair: %w", t.InstanceID, err)
	}
	t = decisions.Apply(examined)
	if vetting := state.Vetting(t); vetting.Done {
		return fairness.WithHunks(t, vetting.Hunks), nil
	} else if !slices.Equal(t.DroppedTests, examined.DroppedTests) && t.TestedHunks != "" {
		t = fairness.WithHunks(t, nil) // It was vetted with other tests.
		t.TestedHunks = ""
	}
	return t, nil
}
