package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fixmine/fixmine/evaluate/internal/predictions"
	"github.com/fixmine/fixmine/evaluate/internal/stats"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/dataset/runs"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// predicted holds the patches that [Grade] is given.
type predicted struct {
	// model is gold, empty, or the model that the file names.
	model string
	// dir has a file for each task's patch, unless the patches are gold or empty. It is
	// in the cache, since the system's temporary directory may be in memory.
	dir       string
	removeDir func() error
	// tooLarge has an entry for each task that the file has a prediction for.
	tooLarge map[string]bool
}

// readPredictions reads a file, "gold" or "empty". The caller closes the result.
func readPredictions(ctx context.Context, g *grader, source string) (*predicted, error) {
	switch source {
	case "":
		return nil, usage.Errorf("there is nothing to grade; give --predictions a file, gold or empty")
	case "gold", "empty":
		return &predicted{model: source}, nil
	}
	shared, err := cache.Open()
	if err != nil {
		return nil, err
	}
	p := &predicted{tooLarge: map[string]bool{}}
	p.dir, p.removeDir, err = shared.Temp()
	if err != nil {
		return nil, err
	}
	if err := p.readFile(ctx, g, source); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *predicted) close() {
	if p.dir != "" {
		_ = p.removeDir() // The cache sweeps up what is left.
	}
}

func (p *predicted) readFile(ctx context.Context, g *grader, path string) error {
	// The limit is the length of the longest patch that any chosen task allows.
	var limit int64
	chosen := map[string]bool{}
	for _, t := range g.tasks {
		const growth = 4 // Context and encoding make a patch longer than its change.
		host, err := g.host.For(ctx, t.Repo)
		if err != nil {
			return err
		}
		limit = max(limit, growth*host.Settings().Limits.PatchBytes)
		chosen[t.InstanceID] = true
	}
	repeated := map[string]bool{}
	var otherModel string
	err := predictions.Read(path, limit, func(found predictions.Prediction) error {
		id := g.ids[found.InstanceID]
		if id == "" {
			return usage.Errorf("%s: line %d: the dataset has no task %.200q; `fixmine list %s` gives the ids",
				path, found.Line, found.InstanceID, g.opts.Dir)
		}
		p.model = cmp.Or(p.model, found.Model)
		if found.Model != "" && found.Model != p.model {
			otherModel = found.Model
		}
		if !chosen[id] || ctx.Err() != nil {
			return ctx.Err()
		}
		if _, seen := p.tooLarge[id]; seen {
			repeated[id] = true
		}
		p.tooLarge[id] = found.TooLarge
		return os.WriteFile(p.path(id), []byte(found.Patch), 0o600)
	})
	if err != nil {
		return err
	}
	if len(repeated) > 0 {
		g.opts.warn(fmt.Sprintf("there is more than one prediction for %s, and the last counts", stats.Count(len(repeated), "task")))
	}
	if otherModel != "" {
		const several = "the predictions name several models, such as %.80q and %.80q, and are scored as one"
		g.opts.warn(fmt.Sprintf(several, p.model, otherModel))
	}
	if missing := len(g.tasks) - len(p.tooLarge); missing > 0 {
		g.opts.warn(fmt.Sprintf("there is no prediction for %d of the %s, and such a task is not solved; --ids chooses fewer",
			missing, stats.Count(len(g.tasks), "task")))
	}
	return nil
}

func (p *predicted) path(id string) string { return filepath.Join(p.dir, cache.Key(id)) }

// patch is empty for a task without a prediction.
func (p *predicted) patch(t task.Task) (string, error) {
	if p.dir == "" && p.model == "gold" {
		return t.Patch, nil
	}
	if _, found := p.tooLarge[t.InstanceID]; !found {
		return "", nil
	}
	patch, err := os.ReadFile(p.path(t.InstanceID))
	return string(patch), err
}

// record is that of a task's trial before it is graded.
func (p *predicted) record(t task.Task) runs.Record {
	tooLarge, found := p.tooLarge[t.InstanceID]
	if tooLarge {
		return withoutPatch(t, task.PatchFailed, "the patch is too large; `limits: {patch: …}` in a config raises the limit")
	}
	if !found && p.dir != "" {
		return withoutPatch(t, task.Unresolved, NoPrediction)
	}
	return runs.Record{Trial: task.Trial{Number: 1}, Worked: true}
}

// withoutPatch is the record of a trial that has left nothing to grade.
func withoutPatch(t task.Task, status task.Status, detail string) runs.Record {
	return runs.Record{Trial: task.Trial{Grade: gradeOf(t, status, detail), Number: 1}, Worked: true, NoPatch: true}
}
