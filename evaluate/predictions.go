package evaluate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/internal/atomicfile"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// PredictionOptions configure [WritePredictions].
type PredictionOptions struct {
	// Dir is the dataset's folder, Run a run's name, and To the file to write.
	Dir, Run, To string
	// Trial chooses one of each task's trials. The default is the first.
	Trial int
	task.Filter
	// Warn may be nil.
	Warn func(string)
}

type prediction struct {
	InstanceID string `json:"instance_id"`
	Model      string `json:"model_name_or_path"`
	Patch      string `json:"model_patch"`
}

// WritePredictions writes a run's patches as SWE-bench's predictions, in JSON Lines, and
// returns their number. It replaces an earlier export of that run, and nothing else.
func WritePredictions(ctx context.Context, opts PredictionOptions) (int, error) {
	if opts.Run == "" || opts.To == "" || opts.Trial < 0 {
		return 0, usage.Errorf("predictions need --run NAME and --to FILE, and trials count from 1")
	} else if dataset.Holds(opts.To) {
		return 0, usage.Errorf("cannot export to %s: that place belongs to a dataset; give another path", opts.To)
	} else if !replaceable(opts.To, opts.Run) {
		return 0, usage.Errorf("cannot export to %s: something is there that is no earlier export of the run %s; give a new path, or remove it", opts.To, opts.Run)
	}
	s, err := choose(opts.Dir, opts.Filter)
	if err != nil {
		return 0, err
	}
	defer s.data.Close()
	found, err := runs.Find(opts.Dir, []string{opts.Run})
	if err != nil {
		return 0, err
	}
	number, written := cmp.Or(opts.Trial, 1), 0
	err = atomicfile.Write(opts.To, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for _, t := range s.tasks {
			trial, p := found[0].Trial(t, number), prediction{InstanceID: t.InstanceID, Model: opts.Run}
			record, _, err := trial.Record()
			if err == nil && record.Worked {
				p.Patch, err = trial.Read(runs.PatchFile)
				written, err = written+1, errors.Join(err, encoder.Encode(p))
			}
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		if written == 0 {
			return fmt.Errorf("the run %s has no trial %d of these tasks; `fixmine audit %s` lists its trials", opts.Run, number, opts.Dir)
		}
		return nil
	})
	if missing := len(s.tasks) - written; err == nil && missing > 0 && opts.Warn != nil {
		opts.Warn(fmt.Sprintf("the run has no trial %d of %d of the %s", number, missing, count(len(s.tasks), "task")))
	}
	return written, err
}

// replaceable reports whether path is free, or holds that run's predictions and no more.
func replaceable(path, run string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist)
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	for decoder.DisallowUnknownFields(); ; {
		var p prediction
		if err := decoder.Decode(&p); err != nil || p.Model != run {
			return err == io.EOF
		}
	}
}
