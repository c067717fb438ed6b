package main

import (
	"context"

	"github.com/fixmine/fixmine/pipeline"
)

func defineRefresh(c *command) {
	c.Use = "refresh DIR"
	c.Short = "Add the fixes that have landed since the last build"
	c.Long = `Refresh fetches the source, and validates only what is new, with the settings that the dataset
remembers. A local clone is only read, so pull it first. A task whose tracker cannot be
reached is held back until it can. Finding nothing new is not an error.`
	c.Example = `  fixmine refresh bench
  fixmine refresh bench --repo path/to/clone --until 2026-06 --strict`
	c.takeDirs(1, 1)
	c.take(trackerFlags, writerFlags, validationFlags, "until ref strict config json")
	c.takeShards()
	c.Flags().StringArrayVar(&c.locations, "repo", nil,
		"the path or URL of a `REPO` that the dataset cannot find, or that is to join a dataset of several; repeatable")
	c.Flags().StringArrayVar(&c.given.Stop, "stop", nil,
		"stop mining the repository `OWNER/NAME`, and keep its tasks; repeatable")
	refresh := func(ctx context.Context, opts pipeline.Options) (*pipeline.Result, error) {
		// The config may be the one that the dataset was built with, whose window is past.
		for i := range opts.Repositories {
			s := &opts.Repositories[i].Settings
			override(s.Since == opts.Settings.Since, &s.Since, "")
			override(s.Until == opts.Settings.Until, &s.Until, "")
		}
		override(!c.Flags().Changed("until"), &opts.Settings.Until, "")
		return pipeline.Refresh(ctx, opts)
	}
	c.run = func(args []string) error {
		c.given.Dir = args[0]
		return stage{run: refresh, countsNew: true}.execute(c)
	}
}
