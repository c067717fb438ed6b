package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fixmine/fixmine/evaluate/internal/grading"
	"github.com/fixmine/fixmine/evaluate/internal/predictions"
	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/internal/testbed"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// GradeOptions configure [Grade].
type GradeOptions struct {
	Options
	// Predictions is the path of a file of SWE-bench's predictions, "gold" for the
	// real fixes, or "empty" for no change.
	Predictions string
	// Name, if set, keeps the grades as a run of one trial a task, for reports.
	Name string
}

// fromPredictions stands for the agent of a run that [Grade] has made.
const fromPredictions = "predictions"

// Grade judges each prediction in a new sandbox, and returns the grades in the
// dataset's order. A task without a prediction has none.
func Grade(ctx context.Context, opts GradeOptions) ([]task.Grade, error) {
	w, err := open(opts.Options)
	if err != nil {
		return nil, err
	}
	defer w.close()
	patches, model, err := w.patches(opts.Predictions)
	if err == nil {
		err = w.openLab(ctx)
	}
	if err != nil {
		return nil, err
	}
	var kept *runs.Run
	if opts.Name != "" {
		run, held, err := w.keep(opts.Name, w.harness(task.Harness{Agent: fromPredictions, Model: model}), 1, nil)
		if err != nil {
			return nil, err
		}
		defer held.Close()
		kept = &run
	}
	tasks := slices.DeleteFunc(slices.Clone(w.tasks), func(t task.Task) bool { _, has := patches[t.InstanceID]; return !has })
	if missing := len(w.tasks) - len(tasks); missing > 0 {
		w.Warn(fmt.Sprintf("there is no prediction for %d of the %s", missing, count(len(w.tasks), "task")))
	}
	grades := make([]task.Grade, len(tasks))
	return grades, w.each(ctx, "grade", len(tasks), func(i int) (string, string, error) {
		t, log := tasks[i], ""
		if grades[i], log = w.grade(ctx, t, patches[t.InstanceID]); kept == nil || ctx.Err() != nil {
			return t.InstanceID, string(grades[i].Status), ctx.Err()
		}
		trial, record := kept.Trial(t, 1), runs.Record{Trial: task.Trial{Grade: grades[i], Number: 1}, Worked: true, Tests: grading.TestsDigest(t)}
		err := cmp.Or(trial.Reset(), trial.Write(runs.PatchFile, patches[t.InstanceID]), trial.Write(runs.TestLog, log))
		if err == nil {
			err = trial.Save(record)
		}
		return t.InstanceID, string(grades[i].Status), err
	})
}

// patches are by task.
func (w *workshop) patches(source string) (patches map[string]string, model string, err error) {
	patches = map[string]string{}
	switch source {
	case "":
		return nil, "", usage.Errorf("there is nothing to grade; give --predictions a file, gold or empty")
	case "gold", "empty":
		for _, t := range w.tasks {
			patches[t.InstanceID] = map[string]string{"gold": t.Patch}[source]
		}
		return patches, source, nil
	}
	found, err := predictions.Read(source)
	for _, p := range found {
		if w.ids[p.InstanceID] == "" {
			return nil, "", usage.Errorf("%s: line %d: the dataset has no task %q; `fixmine list %s` gives the ids", source, p.Line, p.InstanceID, w.Dir)
		}
		patches[w.ids[p.InstanceID]], model = p.Patch, cmp.Or(model, p.Model)
	}
	return patches, model, err
}

// grade tries once more after a fault of the machine.
func (w *workshop) grade(ctx context.Context, t task.Task, patch string) (grade task.Grade, log string) {
	judge, err := w.judge(ctx, t)
	if err != nil {
		return errored(t, err.Error()), ""
	}
	var printed testbed.Excerpt
	if grade = judge.Grade(ctx, patch, &printed); grade.Status == task.Errored && ctx.Err() == nil {
		grade = judge.Grade(ctx, patch, &printed)
	}
	return grade, printed.String()
}

func errored(t task.Task, detail string) task.Grade {
	return task.Grade{InstanceID: t.InstanceID, Status: task.Errored, Detail: detail}
}
