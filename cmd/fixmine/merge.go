package main

import (
	"context"

	"github.com/fixmine/fixmine/pipeline"
)

func defineMerge(c *command) {
	c.Use = "merge DIR SHARD..."
	c.Short = "Join the shards of a build, refresh, validation, vetting or run"
	c.Long = `Merge makes DIR what one machine would have made. It needs only the shards' directories, and
writes nothing if a shard is missing, unfinished or from another command. Merging twice is harmless.`
	c.Example = `  fixmine build --config repos.yaml --shard 1/2 --out shard-1
  fixmine build --config repos.yaml --shard 2/2 --out shard-2
  fixmine merge bench shard-*`
	c.takeDirs(2, 1<<20)
	c.take("strict json")
	c.run = func(args []string) error {
		merge := func(context.Context, pipeline.Options) (*pipeline.Result, error) { return c.merge(args[0], args[1:]) }
		return stage{run: merge}.execute(c)
	}
}

func (c *command) merge(dir string, shards []string) (*pipeline.Result, error) {
	opts := pipeline.MergeOptions{Dir: dir, Shards: shards, Progress: c.screen.progress, Warn: c.screen.warn}
	return pipeline.Merge(c.Context(), opts)
}
