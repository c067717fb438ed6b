package diff

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/limits"
	"github.com/fixmine/fixmine/task"
)

func patchExcess(most task.Limits) string {
	return fmt.Sprintf("its patch is over the limit of %s; %s", limits.Size(most.PatchBytes), limits.Remedy("patch"))
}

// refuse sets Excess where names and sizes alone show it, so that git never
// has to compare those files.
func refuse(ctx context.Context, repo *git.Repo, diffs []*Diff, most task.Limits) error {
	for _, d := range diffs {
		if len(d.Files) > most.Files {
			d.Excess = fmt.Sprintf("changes %d files, and the limit is %d; %s",
				len(d.Files), most.Files, limits.Remedy("files"))
		}
	}
	diffs = within(diffs)
	sizes, err := blobSizes(ctx, repo, diffs)
	if err != nil {
		return fmt.Errorf("measuring changed files: %w", err)
	}
	for _, d := range diffs {
		var growth int64
		for _, f := range d.Files {
			before := sizes[f.Old.ID]
			after := sizes[f.New.ID]
			if max(before, after) > most.FileBytes {
				d.Excess = fmt.Sprintf("%q is over the limit of %s for a changed file; %s",
					f.Path, limits.Size(most.FileBytes), limits.Remedy("file"))
				break
			}
			growth += max(before-after, after-before)
			if growth > most.PatchBytes {
				d.Excess = patchExcess(most)
			}
		}
	}
	return nil
}

// within returns the diffs that are past no limit.
func within(diffs []*Diff) []*Diff {
	return slices.DeleteFunc(slices.Clone(diffs), func(d *Diff) bool { return d.Excess != "" })
}

func blobSizes(ctx context.Context, repo *git.Repo, diffs []*Diff) (map[string]int64, error) {
	sizes := map[string]int64{}
	var ids strings.Builder
	for _, d := range diffs {
		for _, f := range d.Files {
			for _, side := range []Side{f.Old, f.New} {
				if side.isBlob() {
					ids.WriteString(side.ID + "\n")
				}
			}
		}
	}
	out, err := repo.Output(ctx, strings.NewReader(ids.String()),
		"cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[id], err = strconv.ParseInt(size, 10, 64); err != nil {
			return nil, repo.Explain(fmt.Errorf("object %s is %w", id, git.ErrMissing))
		}
	}
	return sizes, nil
}
