package main

import (
	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/demo"
)

func newDemo() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Make a small Go project's history and build a dataset from it",
		Long: `Demo writes a git repository with a few bug fixes, and some changes that make no
task, into the cache. Then it runs the same pipeline as build. It needs Go and no network.`,
		Example: `  fixmine demo
  fixmine demo --out /tmp/demo`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if f.Repo, err = demo.Repository(cmd.Context()); err != nil {
				return err
			}
			f.Settings.Repo = demo.Name
			f.Settings.Since = demo.Since
			return buildStage.execute(cmd, &f)
		},
	}
	cmd.Flags().StringVar(&f.Dir, "out", "datasets/demo", "the dataset's `DIR`")
	f.addJobs(cmd)
	f.addSandbox(cmd)
	f.addImage(cmd)
	f.addJSON(cmd)
	return cmd
}
