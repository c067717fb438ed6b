package evaluate

import (
	"context"
	"fmt"

	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/task"
)

// GradeOptions configure [Grade].
type GradeOptions struct {
	Options
	// Predictions is the path of a file of SWE-bench's predictions, "gold" for the
	// real fixes, or "empty" for no change.
	Predictions string
	// Name, if set, keeps the grades as a run of one trial a task, for reports.
	// They take the place of all that such a run had on the chosen tasks.
	Name string
}

// fromPredictions stands for the agent of a run that [Grade] has made.
const fromPredictions = "predictions"

// NoPrediction is the detail in the grade of a task that has none.
const NoPrediction = "there is no prediction for this task"

// Grade judges each prediction in a new sandbox, and returns a grade for each chosen task,
// in the dataset's order. A task without a prediction is unresolved, and of several the last counts.
func Grade(ctx context.Context, opts GradeOptions) ([]task.Grade, error) {
	chosen, err := choose(opts.Dir, opts.Filter, opts.Warn)
	if err != nil {
		return nil, err
	}
	defer chosen.data.Close()
	g, err := openGrader(ctx, chosen, opts.Options)
	if err != nil {
		return nil, err
	}
	defer g.host.Close()
	given, err := readPredictions(ctx, g, opts.Predictions)
	if err != nil {
		return nil, err
	}
	defer given.close()
	var slots []*slot
	for _, t := range chosen.tasks {
		slots = append(slots, &slot{task: t, record: given.record(t), label: t.InstanceID})
	}
	if opts.Name != "" {
		err = gradeAsRun(ctx, g, opts.Name, given, slots)
		return gradesOf(slots), err
	}
	err = g.each(ctx, "grade", slots, func(ctx context.Context, s *slot) (task.Status, error) {
		patch, err := given.patch(s.task)
		if err == nil && !s.record.NoPatch {
			s.record.Grade, _ = g.grade(ctx, s.task, patch)
		}
		return s.record.Status, err
	})
	return gradesOf(slots), err
}

// gradeAsRun stores every patch before it grades any, so that an interruption leaves no grade of an earlier file.
func gradeAsRun(ctx context.Context, g *grader, name string, given *predicted, slots []*slot) error {
	run, err := runs.At(g.opts.Dir, name)
	if err != nil {
		return err
	}
	lock, err := run.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	header, err := g.nextHeader(run, g.harness(task.Harness{Agent: fromPredictions, Model: given.model}))
	if err != nil {
		return err
	}
	// While their patches are changed, the tasks are in no score.
	for _, t := range g.tasks {
		delete(header.Wanted, t.InstanceID)
	}
	if others := len(header.Wanted); others > 0 {
		g.opts.warn(fmt.Sprintf("the run %s keeps its earlier predictions for %s", name, stats.Count(others, "other task")))
	}
	if err := run.SaveHeader(header); err != nil {
		return err
	}
	for _, s := range slots {
		patch, err := given.patch(s.task)
		if err != nil {
			return err
		}
		s.Trial = run.Trial(s.task, 1)
		if err := storePatch(s.Trial, patch, s.record); err != nil {
			return err
		}
		header.Wanted[s.task.InstanceID] = 1
	}
	if err := run.SaveHeader(header); err != nil {
		return err
	}
	return g.each(ctx, "grade", slots, g.gradeStored)
}

// storePatch sets an earlier trial aside if it had another patch.
func storePatch(trial runs.Trial, patch string, record runs.Record) error {
	earlier, _, err := trial.Record()
	if err != nil {
		return err
	}
	if earlier.Worked && !earlier.NoPatch {
		had, err := trial.Read(runs.PatchFile)
		if err != nil || had != patch {
			err = trial.SetAside()
		}
		if err != nil {
			return err
		}
	}
	if err := trial.Write(runs.PatchFile, patch); err != nil {
		return err
	}
	return trial.Save(record)
}
