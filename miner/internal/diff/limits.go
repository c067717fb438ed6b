package diff

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
)

// The limits of one diff.
const (
	MaxFiles      = 2000
	MaxFileBytes  = 32 << 20
	MaxPatchBytes = 8 << 20
)

var patchExcess = fmt.Sprintf("its patch is over the limit of %d MiB", MaxPatchBytes>>20)

// refuse sets Excess where names and sizes alone show it, so that git never
// has to compare those files.
func refuse(ctx context.Context, repo *git.Repo, diffs []*Diff) error {
	for _, d := range diffs {
		if len(d.Files) > MaxFiles {
			d.Excess = fmt.Sprintf("changes %d files, and the limit is %d", len(d.Files), MaxFiles)
		}
	}
	diffs = within(diffs)
	sizes, err := blobSizes(ctx, repo, diffs)
	if err != nil {
		return fmt.Errorf("measuring changed files: %w", err)
	}
	for _, d := range diffs {
		growth := 0
		for _, f := range d.Files {
			before, after := sizes[f.Old.ID], sizes[f.New.ID]
			if growth += max(before-after, after-before); max(before, after) > MaxFileBytes {
				d.Excess = fmt.Sprintf("%q is over the limit of %d MiB for a changed file", f.Path, MaxFileBytes>>20)
				break
			} else if growth > MaxPatchBytes {
				d.Excess = patchExcess
			}
		}
	}
	return nil
}

// within returns the diffs that are past no limit.
func within(diffs []*Diff) []*Diff {
	var kept []*Diff
	for _, d := range diffs {
		if d.Excess == "" {
			kept = append(kept, d)
		}
	}
	return kept
}

func blobSizes(ctx context.Context, repo *git.Repo, diffs []*Diff) (map[string]int, error) {
	sizes := map[string]int{}
	var ids strings.Builder
	for _, d := range diffs {
		for _, f := range d.Files {
			for _, side := range []Side{f.Old, f.New} {
				if _, asked := sizes[side.ID]; side.isBlob() && !asked {
					sizes[side.ID] = 0
					ids.WriteString(side.ID + "\n")
				}
			}
		}
	}
	out, err := repo.Output(ctx, strings.NewReader(ids.String()), "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[id], err = strconv.Atoi(size); err != nil {
			return nil, repo.Explain(fmt.Errorf("object %s is %w", id, git.ErrMissing))
		}
	}
	return sizes, nil
}
