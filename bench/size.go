package main

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"

	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/dataset/seal"
	"github.com/fixmine/fixmine/internal/limits"
)

func printSize(ctx context.Context, dir string, tasks int) error {
	total, err := publishedBytes(dir)
	if err != nil {
		return err
	}
	first, err := firstSnapshotBytes(ctx, dir)
	if err != nil {
		return err
	}
	each := (total - first) / int64(tasks)
	row("dataset", "%s; %s a task beyond the first snapshot", limits.Size(total), limits.Size(each))
	return nil
}

// publishedBytes adds up the files of a dataset without its working state.
// A pack counts in full, even while a reader holds a hard link to it.
func publishedBytes(dir string) (int64, error) {
	var total int64
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Name() == ".fixmine" {
			return filepath.SkipDir
		}
		if info.Mode().IsRegular() {
			total += info.Size()
		}
		return nil
	})
	return total, err
}

func firstSnapshotBytes(ctx context.Context, dir string) (int64, error) {
	data, err := dataset.Open(dir)
	if err != nil {
		return 0, err
	}
	defer data.Close()
	for t, err := range data.Tasks() {
		if err != nil {
			return 0, err
		}
		snapshot, err := data.Snapshot(ctx, t)
		if err != nil {
			return 0, err
		}
		var pack bytes.Buffer
		err = seal.WritePack(ctx, &pack, []*seal.Snapshot{snapshot})
		return int64(pack.Len()), err
	}
	return 0, nil
}
