package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
)

var buildStage = stage{run: pipeline.Build, found: tasksFound, next: useDataset}

func newBuild() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "build REPO... --since DATE",
		Short: "Mine, validate and export a repository's fixes",
		Long: `Build finds the changes that landed in the window, proves in a sandbox that their
tests fail before and pass after, and writes those that pass this proof as a sealed dataset.

REPO is a path or a git URL, and is never written to. Several repositories, given here or
in the config, make one dataset. Run the same command again to resume after an interruption,
or to retry what could not be set up.

A dataset keeps its settings and its tasks. A flag replaces a stored setting, and an empty
value resets it to its default. Without REPO, the dataset's own repositories are built.`,
		Example: `  fixmine build path/to/clone --since 2026-02-01
  fixmine build https://git.example.com/team/app.git --since 90d --kind fix --limit 20
  fixmine build . --since 2026-02 --until 2026-06 --config ../fixmine.yaml --out ../bench
  fixmine build --config repos.yaml --out bench --on slurm --shards 16 --cpus 8
  fixmine build --out bench --revalidate`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.locations = args
			return buildStage.execute(cmd, &f)
		},
	}
	f.addWindow(cmd)
	cmd.Flags().BoolVar(&f.Afresh, "afresh", false, "forget the stored settings, and keep only the tasks that this command finds")
	f.addTrackers(cmd)
	f.addWriter(cmd)
	f.addValidation(cmd)
	f.addImage(cmd)
	f.addStrict(cmd)
	f.addShards(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}
