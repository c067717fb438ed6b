package pipeline_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/fixmine/fixmine/internal/disk"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/pipeline"
)

func merge(t *testing.T, dir string, shards ...string) error {
	_, err := pipeline.Merge(t.Context(), pipeline.MergeOptions{Dir: dir, Shards: shards})
	return err
}

func TestShardsMergeToTheBytesOfOneBuild(t *testing.T) {
	p := newProject(t, "one", "two")
	p.expect(pipeline.Build, p.first(), 2, 2, 2)
	shards := []string{newDir(t), newDir(t)}
	opts := p.first()
	for i, dir := range shards {
		opts.Dir = dir
		opts.Shard = pipeline.Shard{Index: i + 1, Count: 2}
		p.expect(pipeline.Build, opts, 1, 1, 1)
	}
	p.expect(pipeline.Build, opts, 1, 0, 0)

	merged := newDir(t)
	for want, dirs := range map[string][]string{
		"no shard is given":    {},
		"missing: shard 2/2":   {shards[0]},
		"are both shard 1/2":   {shards[0], shards[0], shards[1]},
		"is no shard":          {shards[0], shards[1], p.dir},
		"/none does not exist": {shards[0], shards[1], p.dir + "/none"},
	} {
		expectText(t, fmt.Sprint(merge(t, merged, dirs...)), want)
	}
	if disk.MayExist(merged) {
		t.Fatal("a refused merge has written something")
	}
	expectText(t, fmt.Sprint(merge(t, shards[0], shards...)), "is one of the shards")
	want := filesOf(t, p.dir)
	for _, dir := range []string{merged, merged, p.dir} {
		must(t, merge(t, dir, shards[1], shards[0]))
		expectFiles(t, dir, want)
	}

	t.Log("A shard of other work, or one that has changed, is refused.")
	opts.Settings.Limit = 5
	p.expect(pipeline.Build, opts, 1, 0, 0)
	must(t, disk.WriteBytes(filepath.Join(shards[0], ".fixmine", "verdicts", "stray.json"), nil))
	faults := fmt.Sprint(merge(t, newDir(t), shards...))
	expectText(t, faults, "had other settings")
	expectText(t, faults, "has changed since the shard was done")
}

func TestShardsOfARefreshAddToTheDataset(t *testing.T) {
	testutil.Slow(t)
	p := newProject(t, "one")
	p.expect(pipeline.Build, p.first(), 1, 1, 1)
	before := filesOf(t, p.dir)
	p.Fix("two")
	shards := []string{newDir(t), newDir(t)}
	p.expect(pipeline.Refresh, pipeline.Options{Shard: pipeline.Shard{Index: 1, Count: 2, Dir: shards[0]}}, 2, 1, 1)
	p.expect(pipeline.Refresh, pipeline.Options{Shard: pipeline.Shard{Index: 2, Count: 2, Dir: shards[1]}}, 1, 0, 0)
	expectFiles(t, p.dir, before)
	fresh := newDir(t)
	must(t, merge(t, fresh, shards...))
	must(t, merge(t, p.dir, shards...))
	expectFiles(t, fresh, filesOf(t, p.dir))
	p.expect(pipeline.Refresh, pipeline.Options{}, 2, 0, 0)
}

func TestSpreadValidatesElsewhere(t *testing.T) {
	p := newProject(t, "one")
	opts := p.first()
	// The build holds the directory's lock, so this also shows that a shard only reads it.
	opts.Spread = func(ctx context.Context, dir string) ([]string, error) {
		only := pipeline.Shard{Index: 1, Count: 1, Dir: newDir(t)}
		_, err := pipeline.Validate(ctx, pipeline.Options{Dir: dir, Shard: only})
		return []string{only.Dir}, err
	}
	p.expect(pipeline.Build, opts, 1, 1, 0)
}
