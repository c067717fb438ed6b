package evaluate

import (
	"context"
	"fmt"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/runs"
	"github.com/fixmine/fixmine/task"
)

// MergeRun copies the trials of the run with that name from other copies of a dataset into dir. Of two
// makings of one trial, the later finished one counts. It writes nothing if their harnesses differ.
func MergeRun(ctx context.Context, dir, name string, others []string) error {
	var merged runs.Header
	var found []runs.Run
	var drift runs.Drift
	wanted := map[string]int{}
	first := ""
	for _, folder := range append([]string{dir}, others...) {
		run, err := runs.At(folder, name)
		if err != nil {
			return err
		}
		header, err := run.Header()
		if err != nil {
			return err
		}
		worked, err := run.HasWork()
		if err != nil {
			return err
		}
		if header.Format == 0 || folder == dir && !worked {
			continue
		}
		needsDrift, err := run.Has(func(r runs.Record) bool { return r.Worked && r.MadeWith == nil })
		if err != nil {
			return err
		}
		if needsDrift || first == "" {
			drift = runs.DriftOf(header.Harness)
		}
		if first == "" {
			merged = header
			first = folder
		}
		if changed := conflicts(merged.Harness, header.Harness, task.Limits{}); len(changed) > 0 {
			return fmt.Errorf("the run %s has other settings in %s than in %s, and one run has one harness:\n  %s",
				name, first, folder, strings.Join(changed, "\n  "))
		}
		for id, repeats := range header.Wanted {
			wanted[id] = max(wanted[id], repeats)
		}
		if header.Revision >= merged.Revision {
			merged = header
		}
		found = append(found, run)
	}
	merged.Wanted = wanted
	merged.Harness = drift.Onto(merged.Harness)
	if len(found) == 0 {
		return nil
	}
	into, _ := runs.At(dir, name) // The name has been checked.
	held, err := into.Lock()
	if err != nil {
		return err
	}
	defer held.Close()
	for _, run := range found {
		if err := ctx.Err(); err != nil {
			return err
		} else if err := into.Take(run); err != nil {
			return err
		}
	}
	return into.SaveHeader(merged)
}
