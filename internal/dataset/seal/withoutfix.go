package seal

import (
	"context"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// WithoutFix returns the snapshot without the submodule and Git LFS contents that only its fix needs.
func (s *Snapshot) WithoutFix(ctx context.Context) (*Snapshot, error) {
	if len(s.record.Submodules)+len(s.record.LargeFiles) == 0 {
		return s, nil
	}
	v, err := openView(ctx, s.objectDirs)
	if err != nil {
		return nil, err
	}
	defer v.close()
	base := *s
	base.record.Submodules = map[string]string{}
	base.largeFiles = map[string]string{}
	for trees := []string{s.record.Tree}; len(trees) > 0; trees = trees[1:] {
		ix, err := v.index(trees[0], v.dir)
		if err != nil {
			return nil, err
		}
		submodules, large, err := ix.external(ctx)
		if err != nil {
			return nil, err
		}
		for _, file := range large {
			data, err := v.read(plumbing.BlobObject, plumbing.NewHash(file.ID))
			if err != nil {
				return nil, err
			} else if p, ok := parsePointer(data); ok && s.largeFiles[p.sum] != "" {
				base.largeFiles[p.sum] = s.largeFiles[p.sum]
			}
		}
		for _, submodule := range submodules {
			if tree := s.record.Submodules[submodule.ID]; tree != "" && base.record.Submodules[submodule.ID] == "" {
				base.record.Submodules[submodule.ID] = tree
				trees = append(trees, tree)
			}
		}
	}
	base.record.LargeFiles = slices.Sorted(maps.Keys(base.largeFiles))
	return &base, nil
}
