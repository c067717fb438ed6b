package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/evaluate/internal/predictions"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/runs"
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
	shared, err := cache.Open()
	if err != nil {
		return nil, err
	}
	dir, remove, err := shared.Temp() // The system's temporary directory may be in memory.
	if err != nil {
		return nil, err
	}
	defer func() { _ = remove() }() // The cache sweeps up what is left.
	slots, model, err := g.predictedSlots(ctx, opts.Predictions, dir)
	if err != nil {
		return nil, err
	}
	if opts.Name != "" {
		run, err := runs.At(opts.Dir, opts.Name)
		if err != nil {
			return nil, err
		}
		lock, err := run.Lock()
		if err != nil {
			return nil, err
		}
		defer lock.Close()
		if err := g.moveInto(run, model, slots); err != nil {
			return nil, err
		}
	}
	err = g.each(ctx, "grade", slots, g.gradeStored)
	return gradesOf(slots), err
}

// hasPatch is the record of a prediction that has yet to be graded.
var hasPatch = runs.Record{Trial: task.Trial{Number: 1}, Worked: true}

// withoutPatch is the record of a trial that has left nothing to grade.
func withoutPatch(t task.Task, status task.Status, detail string) runs.Record {
	return runs.Record{Trial: task.Trial{Grade: gradeOf(t, status, detail), Number: 1}, Worked: true, NoPatch: true}
}

// predictedSlots makes a slot below dir for each task, with its patch from a file, "gold" or "empty".
// It also returns the name of what made the patches.
func (g *grader) predictedSlots(ctx context.Context, source, dir string) ([]*slot, string, error) {
	if source == "" {
		return nil, "", usage.Errorf("there is nothing to grade; give --predictions a file, gold or empty")
	}
	var slots []*slot
	for i, t := range g.tasks {
		s := &slot{Trial: runs.Trial{Dir: filepath.Join(dir, fmt.Sprint(i))}, task: t, record: hasPatch, label: t.InstanceID}
		patch := ""
		if source == "gold" {
			patch = t.Patch
		}
		if err := s.Write(runs.PatchFile, patch); err != nil {
			return nil, "", err
		}
		slots = append(slots, s)
	}
	if source == "gold" || source == "empty" {
		return slots, source, nil
	}
	model, err := g.readPredictions(ctx, source, slots)
	return slots, model, err
}

// readPredictions gives the slots their patches from a file, and returns the model that it names.
func (g *grader) readPredictions(ctx context.Context, path string, slots []*slot) (string, error) {
	// The limit is the length of the longest patch that any chosen task allows.
	var limit int64
	byID := map[string]*slot{}
	for _, s := range slots {
		const growth = 4 // Context and encoding make a patch longer than its change.
		host, err := g.host.For(ctx, s.task.Repo)
		if err != nil {
			return "", err
		}
		limit = max(limit, growth*host.Settings().Limits.PatchBytes)
		s.record = withoutPatch(s.task, task.Unresolved, NoPrediction)
		byID[s.task.InstanceID] = s
	}
	seen := map[string]bool{}
	repeated := map[string]bool{}
	var model, otherModel string
	err := predictions.Read(path, limit, func(found predictions.Prediction) error {
		id := g.ids[found.InstanceID]
		if id == "" {
			return usage.Errorf("%s: line %d: the dataset has no task %.200q; `fixmine list %s` gives the ids",
				path, found.Line, found.InstanceID, g.opts.Dir)
		}
		model = cmp.Or(model, found.Model)
		if found.Model != "" && found.Model != model {
			otherModel = found.Model
		}
		s := byID[id]
		if s == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if seen[id] {
			repeated[id] = true
		}
		seen[id] = true
		s.record = hasPatch
		if found.TooLarge {
			const tooLarge = "the patch is too large; `limits: {patch: …}` in a config raises the limit"
			s.record = withoutPatch(s.task, task.PatchFailed, tooLarge)
		}
		return os.WriteFile(s.Path(runs.PatchFile), []byte(found.Patch), 0o600)
	})
	if err != nil {
		return "", err
	}
	if len(repeated) > 0 {
		g.opts.warn(fmt.Sprintf("there is more than one prediction for %s, and the last counts", count(len(repeated), "task")))
	}
	if otherModel != "" {
		g.opts.warn(fmt.Sprintf("the predictions name several models, such as %.80q and %.80q, and are scored as one",
			model, otherModel))
	}
	if missing := len(slots) - len(seen); missing > 0 {
		g.opts.warn(fmt.Sprintf("there is no prediction for %d of the %s, and such a task is not solved; --ids chooses fewer",
			missing, count(len(slots), "task")))
	}
	return model, nil
}

// moveInto makes the slots a run's first trials. It stores every patch before
// any is graded, so that an interruption leaves no grade of an earlier file.
func (g *grader) moveInto(run runs.Run, model string, slots []*slot) error {
	header, err := g.nextHeader(run, g.harness(task.Harness{Agent: fromPredictions, Model: model}))
	if err != nil {
		return err
	}
	// While their patches are changed, the tasks are in no score.
	for _, t := range g.tasks {
		delete(header.Wanted, t.InstanceID)
	}
	if others := len(header.Wanted); others > 0 {
		g.opts.warn(fmt.Sprintf("the run %s keeps its earlier predictions for %s", run.Name, count(others, "other task")))
	}
	if err := run.SaveHeader(header); err != nil {
		return err
	}
	for _, s := range slots {
		patch, err := s.Read(runs.PatchFile)
		if err != nil {
			return err
		}
		s.Trial = run.Trial(s.task, 1)
		if err := storePatch(s.Trial, patch, s.record); err != nil {
			return err
		}
		header.Wanted[s.task.InstanceID] = 1
	}
	return run.SaveHeader(header)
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
