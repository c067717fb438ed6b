package evaluate

import (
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

// predicted holds the patches that [Grade] is given. Those of a file wait on disk.
type predicted struct {
	model string
	// builtIn, if set, stands in for a file.
	builtIn func(task.Task) string
	// places are by task, and lie in the spool.
	places      map[string]place
	spool       *os.File
	removeSpool func() error
}

type place struct {
	offset   int64
	size     int
	tooLarge bool
}

// readPredictions needs the host. The caller closes the result.
func (w *workshop) readPredictions(ctx context.Context, source string) (*predicted, error) {
	switch source {
	case "":
		return nil, usage.Errorf("there is nothing to grade; give --predictions a file, gold or empty")
	case "gold":
		return &predicted{model: source, builtIn: func(t task.Task) string { return t.Patch }}, nil
	case "empty":
		return &predicted{model: source, builtIn: func(task.Task) string { return "" }}, nil
	}
	p, err := newSpool()
	if err != nil {
		return nil, err
	}
	if err := w.spoolFile(ctx, source, p); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// newSpool uses the cache, since the system's temporary directory may be in memory.
func newSpool() (*predicted, error) {
	shared, err := cache.Open()
	if err != nil {
		return nil, err
	}
	dir, remove, err := shared.Temp()
	if err != nil {
		return nil, err
	}
	spool, err := os.Create(filepath.Join(dir, "patches"))
	if err != nil {
		_ = remove() // The cache sweeps up what is left.
		return nil, err
	}
	return &predicted{places: map[string]place{}, spool: spool, removeSpool: remove}, nil
}

func (p *predicted) close() {
	if p.spool != nil {
		p.spool.Close()
		_ = p.removeSpool() // The cache sweeps up what is left.
	}
}

func (w *workshop) spoolFile(ctx context.Context, path string, p *predicted) error {
	limit, err := w.patchLimit(ctx)
	if err != nil {
		return err
	}
	chosen := map[string]bool{}
	for _, t := range w.tasks {
		chosen[t.InstanceID] = true
	}
	repeated := map[string]bool{}
	var otherModel string
	var end int64
	err = predictions.Read(path, limit, func(found predictions.Prediction) error {
		id := w.ids[found.InstanceID]
		if id == "" {
			return usage.Errorf("%s: line %d: the dataset has no task %.200q; `fixmine list %s` gives the ids",
				path, found.Line, found.InstanceID, w.Dir)
		}
		if p.model == "" {
			p.model = found.Model
		}
		if found.Model != "" && found.Model != p.model {
			otherModel = found.Model
		}
		if !chosen[id] {
			return ctx.Err()
		}
		if _, seen := p.places[id]; seen {
			repeated[id] = true
		}
		p.places[id] = place{end, len(found.Patch), found.TooLarge}
		end += int64(len(found.Patch))
		if _, err := p.spool.WriteString(found.Patch); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if len(repeated) > 0 {
		w.Warn(fmt.Sprintf("there is more than one prediction for %s, and the last counts", count(len(repeated), "task")))
	}
	if otherModel != "" {
		w.Warn(fmt.Sprintf("the predictions name several models, such as %.80q and %.80q, and are scored as one", p.model, otherModel))
	}
	if missing := len(w.tasks) - len(p.places); missing > 0 {
		w.Warn(fmt.Sprintf("there is no prediction for %d of the %s, and such a task is not solved; --ids chooses fewer",
			missing, count(len(w.tasks), "task")))
	}
	return nil
}

// patchLimit is the length of the longest patch that the judge of any chosen task takes.
func (w *workshop) patchLimit(ctx context.Context) (limit int64, err error) {
	const growth = 4 // Context and encoding make a patch longer than its change.
	for _, t := range w.tasks {
		host, err := w.host.For(ctx, t.Repo)
		if err != nil {
			return 0, err
		}
		limit = max(limit, growth*host.Settings().Limits.PatchBytes)
	}
	return limit, nil
}

// of returns a task's patch, and its record before grading.
func (p *predicted) of(t task.Task) (string, runs.Record, error) {
	record := runs.Record{Trial: task.Trial{Number: 1}, Worked: true}
	if p.builtIn != nil {
		return p.builtIn(t), record, nil
	}
	at, found := p.places[t.InstanceID]
	if !found {
		return "", withoutPatch(t, task.Unresolved, NoPrediction), nil
	}
	if at.tooLarge {
		const why = "the patch is too large; `limits: {patch: …}` in a config raises the limit"
		return "", withoutPatch(t, task.PatchFailed, why), nil
	}
	patch := make([]byte, at.size)
	_, err := p.spool.ReadAt(patch, at.offset)
	return string(patch), record, err
}
