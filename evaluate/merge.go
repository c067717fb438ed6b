package evaluate

import (
	"context"
	"fmt"
	"strings"

	"github.com/fixmine/fixmine/evaluate/internal/runs"
)

// MergeRun copies the trials of the run with that name from other copies of a dataset into
// dir. Of two makings of one trial, the later stays. It writes nothing if their harnesses differ.
func MergeRun(ctx context.Context, dir, name string, others []string) error {
	var merged runs.Header
	var found []runs.Run
	first := ""
	for _, folder := range append([]string{dir}, others...) {
		run, err := runs.At(folder, name)
		if err != nil {
			return err
		}
		header, err := run.Header()
		if err != nil {
			return err
		} else if header.Format == 0 || folder == dir && !run.HasWork() {
			continue
		} else if found = append(found, run); first == "" {
			merged, first = header, folder
		}
		if changed := differences(merged.Harness, header.Harness, "dataset", "grader"); len(changed) > 0 {
			return fmt.Errorf("the run %s has other settings in %s than in %s, and one run has one harness:\n  %s", name, first, folder, strings.Join(changed, "\n  "))
		}
		for id, repeats := range header.Wanted {
			merged.Wanted[id] = max(merged.Wanted[id], repeats)
		}
		if header.Revision >= merged.Revision {
			header.Wanted = merged.Wanted
			merged = header
		}
	}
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
