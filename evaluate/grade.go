package evaluate

import (
	"context"
	"fmt"
	"io"

	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/grading"
	"github.com/fixmine/fixmine/internal/testbed"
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
	w, err := open(opts.Options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if err := w.openLab(ctx); err != nil {
		return nil, err
	}
	given, err := w.readPredictions(ctx, opts.Predictions)
	if err != nil {
		return nil, err
	}
	defer given.close()
	var run runs.Run
	if opts.Name != "" {
		var held io.Closer
		run, held, err = w.keepPredictions(opts.Name, given)
		if err != nil {
			return nil, err
		}
		defer held.Close()
	}
	grades := make([]task.Grade, len(w.tasks))
	err = w.each(ctx, "grade", len(w.tasks), func(i int) (string, string, error) {
		t := w.tasks[i]
		patch, record, err := given.of(t)
		if err != nil {
			return "", "", err
		}
		switch {
		case record.NoPatch:
		case opts.Name == "":
			record.Grade, _ = w.grade(ctx, t, patch)
		default:
			record.Grade, err = w.gradeStored(ctx, slot{run.Trial(t, 1), t, record})
		}
		grades[i] = record.Grade
		return t.InstanceID, string(record.Status), err
	})
	return grades, err
}

// keepPredictions stores each patch before any is graded, so that a grading which is cut
// short leaves no grade of an earlier file. The caller closes the lock.
func (w *workshop) keepPredictions(name string, given *predicted) (runs.Run, io.Closer, error) {
	run, held, err := w.lockRun(name)
	if err != nil {
		return run, nil, err
	}
	if err := w.storePredictions(run, given); err != nil {
		held.Close()
		return run, nil, err
	}
	return run, held, nil
}

func (w *workshop) storePredictions(run runs.Run, given *predicted) error {
	header, err := w.header(run, w.harness(task.Harness{Agent: fromPredictions, Model: given.model}))
	if err != nil {
		return err
	}
	// While their patches are changed, the tasks are in no score.
	for _, t := range w.tasks {
		delete(header.Wanted, t.InstanceID)
	}
	if others := len(header.Wanted); others > 0 {
		w.Warn(fmt.Sprintf("the run %s keeps its earlier predictions for %s", run.Name, count(others, "other task")))
	}
	if err := run.SaveHeader(header); err != nil {
		return err
	}
	for _, t := range w.tasks {
		patch, record, err := given.of(t)
		if err != nil {
			return err
		}
		if err := storePatch(run.Trial(t, 1), patch, record); err != nil {
			return err
		}
		header.Wanted[t.InstanceID] = 1
	}
	return run.SaveHeader(header)
}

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

// gradeStored grades a trial's patch, and stores the grade.
func (w *workshop) gradeStored(ctx context.Context, s slot) (task.Grade, error) {
	patch, err := s.Read(runs.PatchFile)
	if err != nil {
		return task.Grade{}, err
	}
	grade, log := w.grade(ctx, s.task, patch)
	if ctx.Err() != nil {
		return task.Grade{}, ctx.Err()
	}
	if ranOutOfTime(s.record.Limit) && grade.Status == task.Unresolved {
		grade.Status = task.TimedOut
		grade.Detail = "the agent ran out of time; " + grade.Detail
	}
	if err := s.Write(runs.TestLog, log); err != nil {
		return grade, err
	}
	s.record.Grade = grade
	s.record.Tests = grading.TestsDigest(s.task)
	return grade, s.Save(s.record)
}

// grade tries once more after a fault. An infra_error is in no score, so a patch must not be able
// to cause one: a fault that comes before and after a success of the real fix is the patch's.
func (w *workshop) grade(ctx context.Context, t task.Task, patch string) (grade task.Grade, log string) {
	judge, err := w.judge(ctx, t)
	if err != nil {
		return errored(t, err.Error()), ""
	}
	var printed testbed.Excerpt
	grade = judge.Grade(ctx, patch, &printed)
	if grade.Status != task.Errored || ctx.Err() != nil {
		return grade, printed.String()
	}
	machineWorks := judge.FixPasses(ctx)
	grade = judge.Grade(ctx, patch, &printed)
	if grade.Status == task.Errored && machineWorks && ctx.Err() == nil {
		grade.Status = task.Unresolved
		grade.Detail = "the tests cannot run with this patch, though they can with the real fix: " + grade.Detail
	}
	return grade, printed.String()
}

func errored(t task.Task, detail string) task.Grade {
	return task.Grade{InstanceID: t.InstanceID, Status: task.Errored, Detail: detail}
}

// withoutPatch is the record of a trial that has left nothing to grade.
func withoutPatch(t task.Task, status task.Status, detail string) runs.Record {
	grade := task.Grade{InstanceID: t.InstanceID, Status: status, Detail: detail}
	return runs.Record{Trial: task.Trial{Grade: grade, Number: 1}, Worked: true, NoPatch: true}
}
