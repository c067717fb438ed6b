package main

import "github.com/fixmine/fixmine/pipeline"

func defineBuild(c *command) {
	c.Use = "build REPO... --since DATE"
	c.Short = "Mine, validate and export a repository's fixes"
	c.Long = `Build finds the changes that landed in the window, proves in a sandbox that their
tests fail before and pass after, and writes those that pass this proof as a sealed dataset.

REPO is a path or a git URL, and is never written to. Several repositories, given here or
in the config, make one dataset. Run the same command again to resume after an interruption,
or to retry what could not be set up.

A dataset keeps its settings and its tasks. A flag replaces a stored setting, and an empty
value resets it to its default. Without REPO, the dataset's own repositories are built.`
	c.Example = `  fixmine build path/to/clone --since 2026-02-01
  fixmine build https://git.example.com/team/app.git --since 90d --kind fix --limit 20
  fixmine build . --since 2026-02 --until 2026-06 --config ../fixmine.yaml --out ../bench
  fixmine build --config repos.yaml --out bench --on slurm --shards 16 --cpus 8
  fixmine build --out bench --revalidate`
	c.take(windowFlags, trackerFlags, writerFlags, validationFlags, "strict config json")
	c.takeShards()
	c.Flags().BoolVar(&c.given.Afresh, "afresh", false,
		"forget the stored settings, and keep only the tasks that this command finds")
	c.run = func(args []string) error {
		c.locations = args
		return stage{run: pipeline.Build}.execute(c)
	}
}
