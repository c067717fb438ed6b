package validate

import (
	"context"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/fairness"
	"github.com/fixmine/fixmine/internal/usage"
)

// VetRows reads a file of SWE-bench's rows, in Parquet, JSON Lines or JSON, and gives
// each the flags that need no test run, with their evidence, its interface and its
// subsets. It has no repository, so it knows of each base only what the patches show.
// A row whose patches do not parse is warned of, and is in no subset.
func VetRows(ctx context.Context, path string, warn func(string)) (vetted []Vetted, _ error) {
	rows, err := dataset.ReadForeign(path)
	for _, row := range rows {
		row.Flags, row.Subsets, row.Evidence, row.TestedHunks = nil, nil, "", "" // The file's own are not these rules' word.
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if row.Patch == "" || row.TestPatch == "" {
			return nil, usage.Errorf("%s: the task %q lacks its patch or test_patch; the rules read both", path, row.InstanceID)
		} else if !fairness.Parses(row.Patch) || !fairness.Parses(row.TestPatch) {
			if warn != nil {
				warn(row.InstanceID + " is not examined: its patch or test_patch is no whole diff")
			}
		} else if row, err = fairness.Examine(row, nil); err != nil {
			return nil, err
		}
		vetted = append(vetted, newVetted(row))
	}
	return vetted, err
}
